"""Every bound on artefacts. docs/reference/agent.md states them for users."""

from datetime import timedelta

MAX_ATTACHMENT_BYTES = 16 * 1024 * 1024  # The most that WhatsApp sends.
MAX_ATTACHMENTS = 10  # Kept with one message.
MAX_REFUSALS = 20  # Recorded for one message.
MAX_TRANSCRIPT_BYTES = 1024 * 1024

S3_CONNECT_SECONDS = 5
S3_READ_SECONDS = 20
S3_ATTEMPTS = 3
# A write that began this long ago has ended, one way or the other.
WRITE_LEASE = timedelta(minutes=15)
