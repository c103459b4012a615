"""The `#include "..."` lines by which an answer names the student's other files."""

import re

INCLUDE = re.compile(
    rb'(?P<start>(?:\A(?:\xef\xbb\xbf)?|[\r\n])[ \t]*#[ \t]*include[ \t]*")(?P<name>[^"\r\n]+)(?=")'
)


def included_name(line: re.Match[bytes]) -> str:
    return line["name"].decode(errors="replace").replace("\\", "/")
