# Use the settings as they are.
