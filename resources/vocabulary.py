"""The entries of the built-in table, and how the teachers are to read those that they never met."""

import collections
import unicodedata

import wordfreq
from transformers import AutoTokenizer

from sklearn_sts import datasets
from sklearn_sts._vectors.everyday import DIGITS_OF_WORD

N_WIKIPEDIA_WORDS = 62_000
N_CURRENT_WORDS = 45_000
N_EMOJI = 700

# Model-written: recent words and chat spellings, each with older words for the same thing.
GLOSSARY = dict(
    entry.strip().split("=")
    for entry in """
    covid=coronavirus, lockdown=quarantine lockdown, vax=vaccine, vaxxed=vaccinated,
    brexit=britain leaving the european union, tiktok=social media video app,
    chatgpt=artificial intelligence chatbot, llm=large language model, crypto=cryptocurrency,
    nft=cryptocurrency token, wfh=work from home, signin=log in, signup=sign up, logon=log in,
    logout=log out, passcode=password, pwd=password, acct=account, appt=appointment,
    addr=address, msg=message, qty=quantity, amt=amount, approx=approximately, dept=department,
    govt=government, mins=minutes, hrs=hours, secs=seconds, yrs=years, wk=week, meds=medicine,
    pls=please, plz=please, thx=thanks, thanx=thanks, ppl=people, bday=birthday, tmrw=tomorrow,
    asap=as soon as possible, fyi=for your information, btw=by the way, imo=in my opinion,
    imho=in my opinion, idk=i do not know, tbh=to be honest, nvm=never mind, brb=be right back,
    cuz=because, coz=because, tho=though, thru=through, nite=night, ur=your, pic=picture,
    pics=pictures, vid=video, convo=conversation, fav=favorite, fave=favorite, bf=boyfriend,
    gf=girlfriend, faq=frequently asked questions, diy=do it yourself
    """.split(",")
)


def _emoji() -> dict[str, str]:
    signs = (word for word in wordfreq.iter_wordlist("en") if len(word) == 1)
    pictures = [
        sign for sign in signs if ord(sign) >= 0x2600 and unicodedata.category(sign) == "So"
    ]
    return {sign: unicodedata.name(sign).lower() for sign in pictures[:N_EMOJI]}


def vocabulary(misspellings: dict[str, str]) -> dict[str, str]:
    """Map each entry to the text whose teacher vector it starts from."""
    pieces = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").get_vocab()
    english = [
        piece
        for piece in sorted(pieces, key=pieces.get)
        if piece.isascii() and (piece == "[" or piece[0] != "[")
    ]
    frequent = collections.Counter(datasets.fetch_word_counts()).most_common(N_WIKIPEDIA_WORDS)
    current = wordfreq.top_n_list("en", N_CURRENT_WORDS)
    words = [word for word, _ in frequent] + [w for w in current if w.isascii() and w.isalpha()]
    return (
        {piece: piece for piece in english}
        | {word: word if word in pieces else misspellings.get(word, word) for word in words}
        | {digits: word for word, digits in DIGITS_OF_WORD.items() if digits not in pieces}
        | GLOSSARY
        | _emoji()
    )
