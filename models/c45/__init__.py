"""Quinlan's C4.5, release 8.

`classifier.C45Classifier` learns. `tree.Tree` is what it learns: plain data that predicts with neither
scikit-learn nor NumPy loaded, which is why this file imports nothing.
"""
