"""How every page writes a time: 25 Oct 2026, 14:30. Django finds this through `FORMAT_MODULE_PATH`."""

TIME_FORMAT = "H:i"
DATETIME_FORMAT = "j M Y, H:i"
