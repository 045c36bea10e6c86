"""Live pictures with a frame for each place of a slider, and the JavaScript that draws them."""
