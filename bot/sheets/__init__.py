"""The one sheet reader, behind `bhumitra advise`, the desk and the API."""
