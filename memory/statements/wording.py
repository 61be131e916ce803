"""Rewrites set phrases and synonyms into one wording, so that the later rules need know only that one."""

from dataclasses import replace

from memory.statements.tokens import Kind, Token, word

# The wording to use, then what it stands for. The longest match wins, and a result is not rewritten again.
_REWRITES = {
    # Bounds, times and changes.
    "at_most": "up to, at most, max, no more than, a maximum of, no later than",
    "at_least": "at least, a minimum of, no less than",
    "over": "more than, greater than",
    "under": "less than, fewer than",
    "percent": "per cent",
    "workday": "working day, working days, business day, business days",
    "until": "till",
    "as_of": "as of, as from, effective from, effective, with effect from, starting from, starting on, starting",
    "now": "from now on, these days, going forward",
    "currently": "at present, at the moment, right now",
    "usually": "normally, typically, generally",
    "also": "as well, additionally",
    "and": "&, as well as",
    "anymore": "any more, any longer",
    "now not": "no longer",
    "instead_of": "instead of, rather than, in place of",
    "because": "because of, due to, owing to",
    "except": "except for, apart from, excluding, other than",
    "by": "via",
    # Verbs.
    "is": "serves as, stands at, remains, equals, is equal to, amounts to",
    "wants": "would like, wishes",
    "does not want": "prefers not, would rather not",
    "prefers": "would prefer, would rather have",
    "does not like": "dislikes, hates",
    "does not accept": "refuses",
    "increased to": "went up to, gone up to",
    "increased from": "went up from, gone up from",
    "dropped": "went down, gone down, came down, come down",
    "ordered": "placed an order for",
    "bought": "purchased",
    "moved": "relocated",
    "is returnable": "can be returned",
    "is not returnable": "can not be returned",
    "is refundable": "can be refunded",
    "is not refundable": "can not be refunded",
    "lives": "resides",
    "closes": "shuts",
    "is open": "stays open",
    "starts": "begins",
    "does not include": "excludes, comes without",
    "do not include": "exclude",
    "includes": "comes with",
    "include": "come with",
    "likes": "is fond of",
    "made from": "made of",
    "needs": "requires",
    "need": "require",
    "can": "is able to, are able to",
    "can not": "is unable to, are unable to",
    "must": "has to, have to",
    # States.
    "in_stock": "in stock",
    "now in_stock": "back in stock",
    "not in_stock": "out of stock, sold out",
    "now up": "back up",
    "now online": "back online",
    "on_time": "on time, on schedule",
    "in_transit": "in transit, on its way, on the way",
    "on_hold": "on hold",
    "on_sale": "on sale",
    "free": "free of charge, complimentary",
    "is free": "costs nothing",
    "late": "delayed, running late, overdue",
    "cancelled": "canceled",
    "shipped": "dispatched, despatched",
    "allowed": "permitted",
    "rejected": "declined, denied, refused, turned down",
    "subscribed to": "opted in to, opted into, signed up to, signed up for, consented to, agreed to receive",
    "not subscribed to": "opted out of, unsubscribed from",
    "not subscribed": "unsubscribed, opted out",
    "not available": "unavailable",
    "not refundable": "non refundable, nonrefundable",
    "not returnable": "non returnable",
    "not allowed": "prohibited, forbidden",
    "not under warranty": "out of warranty",
    "not valid": "invalid",
    "not active": "inactive",
    "not eligible": "ineligible",
    "not verified": "unverified",
    "not paid": "unpaid, awaiting payment",
    "not resolved": "unresolved",
    "not happy": "unhappy",
    "not satisfied": "dissatisfied, unsatisfied",
    "not safe": "unsafe",
    "not suitable": "unsuitable",
    "not compatible": "incompatible",
    "not required": "optional",
    "required": "mandatory, compulsory, needed",
    "dishwasher_safe": "dishwasher safe, safe for the dishwasher",
    "machine_washable": "machine washable",
    "hand_wash": "hand wash only, hand wash",
    # Things.
    "email": "e mail, email address, e mail address",
    "phone": "telephone, phone number, telephone number, phone call, phone calls",
    "mobile": "mobile number, cell number",
    "contacted by phone": "phoned, telephoned",
    "sms": "text message, text messages",
    "store_credit": "store credit, shop credit",
    "gift_card": "gift card",
    "gift_cards": "gift cards",
    "bank_transfer": "bank transfer",
    "royal_mail": "royal mail",
    "carrier": "courier, delivery partner, shipping partner, delivery company",
    "shipping": "delivery, postage",
    "parcel": "package",
    "colour": "color",
    "grey": "gray",
    "favourite": "favorite",
    "street": "st",
    "road": "rd",
    "avenue": "ave",
    "uk": "united kingdom, britain, great britain",
    "usa": "US, united states",
    "ceo": "chief executive officer, chief executive",
    "cfo": "chief financial officer",
    "cto": "chief technology officer",
    "coo": "chief operating officer",
    "chair": "chairperson, chairman, chairwoman",
}
_TABLE = {
    tuple(phrase.split()): [word(text) for text in wording.split()]
    for wording, phrases in _REWRITES.items()
    for phrase in phrases.split(", ")
}
_OPENERS = frozenset(phrase[0] for phrase in _TABLE)
_LONGEST = max(map(len, _TABLE))


def without_hyphens(tokens: list[Token]) -> list[Token]:
    """Opens up compounds such as "30-day" and "in-stock". A hyphen before a number may mark a range, and stays."""
    return [
        token
        for token, following in zip(tokens, [*tokens[1:], None], strict=False)
        if token.key != '"' and not (token.key == "-" and following and following.kind is Kind.WORD)
    ]


def reword(tokens: list[Token]) -> list[Token]:
    done: list[Token] = []
    at = 0
    while at < len(tokens):
        wording, length = _match(tokens[at : at + _LONGEST])
        done += wording
        at += length
    return done


def _match(ahead: list[Token]) -> tuple[list[Token], int]:
    if ahead[0].text in _OPENERS:
        for length in range(len(ahead), 0, -1):
            if wording := _TABLE.get(tuple(token.text for token in ahead[:length])):
                is_name = len(wording) == 1 and ahead[length - 1].capital
                return [replace(wording[0], capital=True)] if is_name else wording, length
    return ahead[:1], 1
