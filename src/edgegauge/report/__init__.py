"""Self-contained HTML reports, figures and tables."""
