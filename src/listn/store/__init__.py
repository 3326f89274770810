"""Every path in a study's folder, and the form in which each value is stored there."""
