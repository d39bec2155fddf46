"""Learning algorithms as scikit-learn estimators. Nothing here knows about farming."""
