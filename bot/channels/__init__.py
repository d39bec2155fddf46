"""The ways in and out. A channel only translates between its protocol and the dialog's messages."""
