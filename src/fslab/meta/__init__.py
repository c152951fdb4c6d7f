"""Meta-learning: what worked on known tables, and so what to try on a new one."""
