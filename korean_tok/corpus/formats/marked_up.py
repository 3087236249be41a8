"""Text files whose lines are text with markup around it: wikiextractor, Sejong and messengers."""

import re
from collections.abc import Iterable, Iterator, Sequence

from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul

Lines = Iterable[tuple[int, str]]
MARKUP = "markup line"
_DOC = re.compile(r'\s*<doc (id|url|title)=".*>\s*$')
_TEI = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!DOCTYPE )?tei(\.2|header)?[ >]", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z!?][^<>]*>")  # <토지> is a title, and no tag
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"'}

_DATE = (
    r"(?:\d{2,4}[년./-] ?\d{1,2}[월./-] ?\d{1,4}[일.]?"
    r"|\d/\d{1,2}/\d{2,4}|[A-Z][a-z]+ \d{1,2}, \d{4})"
)
_TIME = r"(?:(?:오전|오후|[AP]M) ?)?\d{1,2}:\d\d(?::\d\d)?(?:\s?[APap][Mm])?"
_STAMP = rf"{_DATE},? (?:at )?{_TIME}"
_MESSAGE = re.compile(
    rf"\[[^\n]{{1,50}}?\] \[{_TIME}\] ?"  # KakaoTalk for Windows
    rf"|{_STAMP}, [^\n]{{1,50}}? :(?: |$)"  # KakaoTalk on phones
    rf"|(?:\[{_STAMP}\]|{_STAMP} -) [^:\n]{{1,50}}: "  # WhatsApp
    rf"|{_TIME}\t[^\t]{{1,50}}\t(?=[^\t]*$)"  # LINE
)
_NOTICE = re.compile(
    rf"-* ?(?:[A-Z][a-z]+, )?{_DATE} ?(?:\(.+\)|\S요일|[A-Z][a-z]+day)? ?-*$"
    rf"|{_STAMP}(?:$|[,:] | - )|{_TIME}\t"
    r"|.{1,100}님(?:이|을) (?:들어왔|나갔|초대했|초대하였|내보냈)습니다\.?$"
    r"|채팅방 관리자가 메시지를 가렸습니다\.$"
)
_STAND_IN = re.compile(
    r"\[?(?:사진(?: \d+장)?|동영상|이모티콘|스티커|음성메시지|Photo|Video|Emoticons?|Sticker)\]?"
    r"|삭제된 메시지입니다\.|<(?:미디어 파일 제외됨|Media omitted)>|파일: .+\.\w{2,4}"
)
_NOTICE_LINES = 12  # that a title or a notice may run to


def _unescaped(line: str) -> str:
    return (
        re.sub("|".join(_ENTITIES), lambda match: _ENTITIES[match[0]], line)
        if "&" in line
        else line
    )


def is_wiki(lines: Sequence[str]) -> bool:
    return bool(_DOC.match(lines[0][:2000])) and " id=" in lines[0]


def wiki_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    for _, line in lines:
        if line.lstrip().startswith(("<doc", "</doc")) and line.rstrip().endswith(">"):
            reading.skipped[MARKUP] += 1
        else:
            yield _unescaped(line.strip())


def is_tei(lines: Sequence[str]) -> bool:
    return bool(_TEI.match("\n".join(lines[:2])))


def tei_body(lines: Lines, reading: Reading) -> Iterator[tuple[int, str]]:
    """The lines outside the header, which describes the text and is no part of it."""
    inside = False
    for number, line in lines:
        opening = line[:200].lstrip().lower()
        inside = inside or opening.startswith(("<teiheader", "<tei.2><teiheader"))
        if inside:
            reading.skipped[MARKUP] += 1
            inside = "</teiheader>" not in line.lower()
        else:
            yield number, line


def sejong_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    for _, line in tei_body(lines, reading):
        if (text := _TAG.sub("", line).strip()) or not line.strip():
            yield _unescaped(text)
        else:
            reading.skipped[MARKUP] += 1


def is_chat(lines: Sequence[str]) -> bool:
    others = [line for line in lines if _MESSAGE.match(line) or not _NOTICE.match(line)]
    messages = [index for index, line in enumerate(others) if _MESSAGE.match(line)]
    titled = any(word in lines[0] for word in ("카카오톡", "KakaoTalk", "Talk_", "[LINE]"))
    if not messages or messages[0] > (_NOTICE_LINES if titled else 2):
        return False
    return titled or 2 * len(messages) >= len(others)


def chat_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    """Messages without sender and time. One of several lines gives a text for each."""
    notice: list[str] | None = []  # its lines so far, unless a message is being read
    for line in (hangul.compose(line).rstrip() for _, line in lines):
        opening = _MESSAGE.match(line)
        if opening or _NOTICE.match(line):
            text = line[opening.end() :] if opening else ""
            is_text = bool(opening) and not _STAND_IN.fullmatch(text)
            reading.skipped.update(["messenger notice"] * (len(notice or ()) + (not is_text)))
            yield from [text] * is_text
            # A bare date may be a line of a message, but a time with words opens a notice.
            notice = [] if not opening and (notice is not None or ":" in line) else None
        elif notice is None or not line:
            yield line
        elif len(notice) < _NOTICE_LINES:
            notice.append(line)
        else:  # too long to be one
            yield from [*notice, line]
            notice = None
    yield from notice or ()
