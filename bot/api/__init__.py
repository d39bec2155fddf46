"""The staff API: advice for samples, and reports to farmers."""
