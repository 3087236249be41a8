"""Recognises the words of spam and of abuse in a token's text.

The lists are model-written. They hold only words that seldom mean anything else, so 출장 (business
trip) and 카지노 (casino) are not here, while 출장안마 and 카지노사이트 are. `--preset llm2` keeps
these words out, and must keep learning the same tokenizer, so a longer list needs a new kind.
"""

import re


def _compile_any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_SPAM = _compile_any(
    # Sex work and pornography.
    "출장 ?(안마|마사지|맛사지|샵|만남|아가씨|업소|걸)",
    "콜걸|조건만남|키스방|풀싸롱|오피(사이트|걸)|폰팅|섹파|(?<![가-힣])(무료|일본|한국|국산)?야동",
    "无码|無碼|毛片|色情|黄色片|黄大片|一区二区|在线观看|免费(视频|观看|播放)|久久(免费|精品|热|综合)",
    "av(在线|不卡)|成人(电影|视频)|偷拍|做爱",
    # Gambling.
    "바카라|먹튀(검증|사이트|폴리스)|(안전|메이저)놀이터|꽁머니|파워볼|릴게임|홀덤사이트",
    "(온라인|인터넷|라이브|우리)카지노|카지노(사이트|추천|쿠폰)|사설토토|토토(사이트|추천)|슬롯사이트",
    "天天(中|爱|送|大奖)?彩|中彩票|彩票(网|平台|开奖|官网|app)|时时彩|彩神争霸|大发(快|彩|时)|六合彩",
    "北京赛车|幸运飞艇|娱乐(城|平台)|博彩|百家乐",
    # Loans and drugs.
    "(작업|무직자|급전|일수|당일)대출|카드깡|소액결제 ?현금화|(비아그라|시알리스)(구매|구입|판매)",
)

_ABUSE = _compile_any(
    # Swear words. Some count only at the start of a word, because of 날씨발표 and 감염병.
    "(?<![가-힣])[개아]?(씨[발팔빨]|병신(?!년)|등신(?!대)|존나|염병|개소리|개독|시[발팔](?![가-힣]))",
    "시[발팔][놈년새련]|씹[새쌔창년놈]|ㅅㅂ|ㅆㅂ|ㅂㅅ|ㅄ|ㅈㄹ|ㅈㄴ",
    "븅신|빙신|좆[가-힣]|[가-힣]좆|지랄|꼴통|애새끼|느금마|니애미|엠창",
    "개[새색쉐섀][끼기키]|새끼야|개자식|개놈|미친[년놈새]|[썅쌍][년놈]|호로자식|또라이",
    r"fuck|\bshit(?!ake)|bullshit|bitch|asshole|\b(cunt|slut)s?\b|\bwhore",
    # Slurs.
    "짱[깨께개]|쪽[바발]리|쪽발이|조센|빨갱이|찐따|깜둥이|똥남아|개슬람|전라디언|홍어새끼",
    "김치녀|된장녀|한남충|맘충|급식충|틀딱|보슬아치|걸레년|화냥년|똥꼬충|애자새끼",
    r"nigg(er|a\b)|faggot",
)


def is_spam(text: str) -> bool:
    return _SPAM.search(text) is not None


def is_abuse(text: str) -> bool:
    return _ABUSE.search(text) is not None
