"""Tables, figures and the HTML page, from tracked runs."""
