// A source without a time zone is offered the one that the host's phone is in.
const zones = document.getElementById("settings_zone");
const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
if ([...zones.options].some((option) => option.value === here)) zones.value = here;
