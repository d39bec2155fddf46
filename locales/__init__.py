"""The gettext catalogs and the word list of each language."""
