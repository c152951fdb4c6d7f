"""What the report and the answer of ``fslab select`` share: blocks, figures, HTML and files."""
