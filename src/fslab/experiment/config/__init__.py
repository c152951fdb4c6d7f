"""From the user's settings to a job, and from a job to its estimators."""
