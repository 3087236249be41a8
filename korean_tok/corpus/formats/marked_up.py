"""Read files whose lines have markup around their text: wikiextractor, Sejong and messengers.

Each format has a predicate, which takes the first lines that are not blank, and a reader, which
yields the texts without the markup.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from korean_tok.corpus.reading import Reading
from korean_tok.support import hangul

Lines = Iterable[tuple[int, str]]  # each line after its number
# Two kinds of line that are skipped, as the summary of a run names them.
_MARKUP_LINE = "markup line"
_NOTICE_LINE = "messenger notice"

_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"'}
_ENTITY = re.compile("|".join(_ENTITIES))


def _unescape(line: str) -> str:
    if "&" not in line:
        return line
    return _ENTITY.sub(lambda match: _ENTITIES[match[0]], line)


# wikiextractor puts each article of Wikipedia between two lines of markup:
#
#     <doc id="1" url="https://..." title="등대">
#     등대는 뱃길을 밝힌다.
#     </doc>
_DOC_TAG = re.compile(r'\s*<doc (id|url|title)=".*>\s*$')
_DOC_TAG_CHARACTERS = 2000  # how much of the first line is looked at


def is_wiki(lines: Sequence[str]) -> bool:
    first_line = lines[0]
    return bool(_DOC_TAG.match(first_line[:_DOC_TAG_CHARACTERS])) and " id=" in first_line


def read_wiki_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    """Yield the lines between wikiextractor's `<doc>` tags."""
    for _, line in lines:
        line = line.strip()
        if line.startswith(("<doc", "</doc")) and line.endswith(">"):
            reading.skipped[_MARKUP_LINE] += 1
        else:
            yield _unescape(line)


# The Sejong corpus is marked up in TEI:
#
#     <tei.2>
#     <teiHeader> ...many lines about the text... </teiHeader>
#     <p>학교에 간다.</p>
_TEI_START = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?"  # perhaps an XML declaration, and then
    r"<(!DOCTYPE )?tei(\.2|header)?[ >]",  # <tei.2>, <!DOCTYPE tei.2 ...> or <teiHeader>
    re.IGNORECASE,
)
_TEI_HEADER_CHARACTERS = 200  # how much of a line is searched for the start of the header
_TAG = re.compile(r"</?[A-Za-z!?][^<>]*>")  # <토지> is a book's title, and no tag


def is_tei(lines: Sequence[str]) -> bool:
    return bool(_TEI_START.match("\n".join(lines[:2])))


def skip_tei_header(lines: Lines, reading: Reading) -> Iterator[tuple[int, str]]:
    """Yield the lines outside the header, which describes the text and is no part of it."""
    is_in_header = False
    for number, line in lines:
        start = line[:_TEI_HEADER_CHARACTERS].lstrip().lower()
        if is_in_header or start.startswith(("<teiheader", "<tei.2><teiheader")):
            reading.skipped[_MARKUP_LINE] += 1
            is_in_header = "</teiheader>" not in line.lower()
        else:
            yield number, line


def read_sejong_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    """Yield the lines of the raw Sejong corpus, without their tags."""
    for _, line in skip_tei_header(lines, reading):
        text = _TAG.sub("", line).strip()
        if not text and line.strip():
            reading.skipped[_MARKUP_LINE] += 1
        else:
            yield _unescape(text)


# A messenger's export has a title, and then messages and notices. Either may run over several
# lines, and only the first line has a sender or a time.
_DATE = (
    r"(?:\d{2,4}[년./-] ?\d{1,2}[월./-] ?\d{1,4}[일.]?"  # 2024년 3월 1일, 2024. 3. 1., 01/03/2024
    r"|\d/\d{1,2}/\d{2,4}"  # 3/1/24
    r"|[A-Z][a-z]+ \d{1,2}, \d{4})"  # March 1, 2024
)
_TIME = r"(?:(?:오전|오후|[AP]M) ?)?\d{1,2}:\d\d(?::\d\d)?(?:\s?[APap][Mm])?"  # 오후 3:12, 3:12 PM
_DATE_AND_TIME = rf"{_DATE},? (?:at )?{_TIME}"
# All that comes before the text of a message.
_MESSAGE_START = re.compile(
    # KakaoTalk for Windows: [민지] [오후 3:12] 안녕
    rf"\[[^\n]{{1,50}}?\] \[{_TIME}\] ?"
    # KakaoTalk on phones: 2024. 3. 1. 오후 3:12, 민지 : 안녕
    rf"|{_DATE_AND_TIME}, [^\n]{{1,50}}? :(?: |$)"
    # WhatsApp: [3/1/24, 3:12:01 PM] 민지: 안녕, or 3/1/24, 3:12 PM - 민지: 안녕
    rf"|(?:\[{_DATE_AND_TIME}\]|{_DATE_AND_TIME} -) [^:\n]{{1,50}}: "
    # LINE: 15:12<TAB>민지<TAB>안녕
    rf"|{_TIME}\t[^\t]{{1,50}}\t(?=[^\t]*$)"
)
# A line that the messenger wrote. Messages match this too, so they must be ruled out first.
_NOTICE = re.compile(
    # A new day: ----- 2024년 3월 1일 금요일 -----, 2024/03/01(금) or Friday, March 1, 2024
    rf"-* ?(?:[A-Z][a-z]+, )?{_DATE} ?(?:\(.+\)|\S요일|[A-Z][a-z]+day)? ?-*$"
    # A time with no sender after it
    rf"|{_DATE_AND_TIME}(?:$|[,:] | - )|{_TIME}\t"
    # Someone came, left, was invited or was removed
    r"|.{1,100}님(?:이|을) (?:들어왔|나갔|초대했|초대하였|내보냈)습니다\.?$"
    # A moderator hid a message
    r"|채팅방 관리자가 메시지를 가렸습니다\.$"
)
# What an export has in place of a photo, a sticker, a file or a deleted message.
_PLACEHOLDER = re.compile(
    r"\[?(?:사진(?: \d+장)?|동영상|이모티콘|스티커|음성메시지|Photo|Video|Emoticons?|Sticker)\]?"
    r"|삭제된 메시지입니다\.|<(?:미디어 파일 제외됨|Media omitted)>|파일: .+\.\w{2,4}"
)
_TITLE_WORDS = ("카카오톡", "KakaoTalk", "Talk_", "[LINE]")
_MAX_NOTICE_LINES = 12  # that a title or a notice may run to
_MAX_UNTITLED_LINES = 2  # before the first message, if the first line names no messenger
_MIN_MESSAGE_SHARE = 0.5  # of the lines that are not notices, if the first line names no messenger


def is_chat(lines: Sequence[str]) -> bool:
    starts_message = []  # for each line that is not a notice
    for line in lines:
        if _MESSAGE_START.match(line):
            starts_message.append(True)
        elif not _NOTICE.match(line):
            starts_message.append(False)
    if not any(starts_message):
        return False
    lines_before = starts_message.index(True)
    if any(word in lines[0] for word in _TITLE_WORDS):
        return lines_before <= _MAX_NOTICE_LINES
    has_enough_messages = sum(starts_message) >= _MIN_MESSAGE_SHARE * len(starts_message)
    return lines_before <= _MAX_UNTITLED_LINES and has_enough_messages


def read_chat_texts(lines: Lines, name: str, reading: Reading) -> Iterator[str]:
    """Yield each line of each message, without its sender and time.

    A line with neither continues the message or the notice above it. Those below a notice are held
    back, and dropped when the next message or notice starts. If none starts soon, they are text.
    """
    is_in_notice = True  # the title of the export is treated as one
    notice_lines: list[str] = []
    for _, line in lines:
        line = hangul.compose(line).rstrip()
        message_start = _MESSAGE_START.match(line)
        is_notice = not message_start and bool(_NOTICE.match(line))
        if notice_lines and (message_start or is_notice):
            reading.skipped[_NOTICE_LINE] += len(notice_lines)
            notice_lines = []

        if message_start:
            is_in_notice = False
            text = line[message_start.end() :]
            if _PLACEHOLDER.fullmatch(text):
                reading.skipped[_NOTICE_LINE] += 1
            else:
                yield text
        elif is_notice:
            reading.skipped[_NOTICE_LINE] += 1
            # A bare date may be a line of a message, but a time with words opens a notice.
            if ":" in line:
                is_in_notice = True
        elif not is_in_notice or not line:
            yield line
        elif len(notice_lines) < _MAX_NOTICE_LINES:
            notice_lines.append(line)
        else:  # this is too long to be a notice
            yield from notice_lines
            yield line
            notice_lines = []
            is_in_notice = False
    yield from notice_lines
