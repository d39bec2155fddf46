"""What a key can add to the audit trail. The sentences stand here to be in the desk's catalog."""

from bot.wording.language import N_

UPLOADED = N_("Uploaded samples by API")
ANSWERED = N_("Corrected a layout by API")
CONFIRMED = N_("Confirmed sending by API")
CANCELLED = N_("Cancelled sending by API")
