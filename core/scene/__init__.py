"""What a plot shows, as shapes in plot coordinates. The screen and the printed figure paint the same scene."""
