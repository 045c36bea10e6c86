"""Models trained at many values of μ, summarised as frames for the live slider."""
