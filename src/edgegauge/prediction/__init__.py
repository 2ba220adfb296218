"""The performance database, image measurement, and the predictor that joins them."""
