"""The agronomy: soil card, suitability, dose and plan. No database, network or wording."""
