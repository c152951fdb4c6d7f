"""From files to tables and back: readers, screening, summaries and writing."""
