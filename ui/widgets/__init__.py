"""What all pages draw alike."""
