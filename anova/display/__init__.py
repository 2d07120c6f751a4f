"""R's number formatting and layouts, as text, HTML, LaTeX and Markdown. No statistics."""
