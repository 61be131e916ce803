"""English function words and verb forms."""


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


ARTICLES = words("the a an")
POSSESSIVES = words("our her his their its my your 's")
PRONOUNS = words("we she he they it there you i")
COPULAS = words("is are am was were be been being")
MODALS = words("can could may might must should would will")
AUXILIARIES = COPULAS | MODALS | words("has have had do does did")
NEGATIONS = words("not never")
PREPOSITIONS = words(
    "in on at to from for by with without per via as into onto during until before after since as_of outside inside "
    "between through over under above below about near against except within across off than instead_of"
)
# What follows one of these is a clause of its own, and is compared only as a whole.
SUBORDINATORS = words("if when whenever unless while because where which who that provided although so once whether")
CHANGE_ADVERBS = words("now anymore actually instead nowadays")
IDLE_ADVERBS = words("currently presently still already really definitely just yet")
HEDGES = words(
    "may might could would maybe perhaps possibly probably apparently reportedly allegedly sometimes often ?"
)
MANNER_ADVERBS = (HEDGES - MODALS) | words(
    "usually always only also however again rarely almost nearly partly partially permanently temporarily"
)
# With one of these the subject is not one fixed thing: some mugs are blue, and some are not.
INDEFINITES = words(
    "some another other several many few certain someone somebody something various either or part half"
)
FOREIGN_WORDS = words(
    "der das und ist nicht ein eine kein keine kunde het een niet geen zijn wordt prijs klant le les est une pas "
    "el los una es que não il è och inte är ikke er hai nahi"
)
FUNCTION_WORDS = (
    ARTICLES | POSSESSIVES | PRONOUNS | AUXILIARIES | PREPOSITIONS | SUBORDINATORS | words("and or but of this these")
)

# Base form first, then the past forms.
_IRREGULAR = (
    "be was were been, have had, do did done, buy bought, pay paid, send sent, sell sold, take took taken, hold held, "
    "make made, give gave given, get got, go went gone, come came, say said, tell told, leave left, lose lost, "
    "spend spent, write wrote written, speak spoke spoken, wear wore worn, keep kept, run ran, break broke broken, "
    "choose chose chosen, find found, think thought, drive drove driven, rise rose risen, fall fell fallen, "
    "begin began begun, become became, withdraw withdrew withdrawn, know knew known, eat ate eaten, "
    "steal stole stolen, show shown, build built, bring brought"
)
# These are seldom nouns, so they mark the verb wherever they stand.
PLAIN_VERBS = words(
    "accept allow apply arrive ask become begin believe belong buy choose come contain deliver dislike eat enjoy "
    "expect expire get give go hate include keep know live lose love make need operate owe own prefer provide "
    "receive reject renew require say seem sell send speak spend take tell think want wear weigh write like "
    "collect qualify earn manage reside approve recommend complain agree"
)
_NOUN_LIKE_VERBS = words(
    "answer book break call cancel change charge claim close contact cost cover drive drop email end exchange fail "
    "fall find fit handle help hold increase issue last launch leave measure move offer open order pack pay place "
    "play process race reduce refund reply report request return rise run serve ship sign start stock stop store "
    "subscribe supply support switch use visit work withdraw steal dispatch raise extend update lower cut replace "
    "show"
)


def _verb_forms() -> dict[str, str]:
    forms = {"has": "have", "does": "do", "is": "be", "are": "be", "am": "be", "goes": "go"}
    for verb in sorted(PLAIN_VERBS | _NOUN_LIKE_VERBS):
        root = verb[:-1] + "i" if verb.endswith("y") and verb[-2] not in "aeou" else verb.removesuffix("e")
        doubled = verb + verb[-1]
        endings = [verb, f"{verb}s", f"{root}es", f"{root}ed", f"{doubled}ed", f"{doubled}ing"]
        forms |= dict.fromkeys([*endings, f"{verb.removesuffix('e')}ing"], verb)
    for entry in _IRREGULAR.split(", "):
        forms |= dict.fromkeys(entry.split(), entry.split()[0])
    return forms


VERB_FORMS = _verb_forms()
_IRREGULAR_PASTS = frozenset(form for entry in _IRREGULAR.split(", ") for form in entry.split()[1:])


def is_past_form(text: str) -> bool:
    return text in _IRREGULAR_PASTS or text == "used" or (len(text) > 4 and text[-2:] == "ed" and text[-3] != "e")


def stem(text: str) -> str:
    """Merges a word's forms, and now and then two words: good for finding a candidate, never for retiring one."""
    text = VERB_FORMS.get(text, text)
    if len(text) > 5 and text.endswith(("ing", "ed")) and not text.endswith("eed"):
        text = text.removesuffix("ing") if text.endswith("ing") else text[:-2]
        text = text[:-1] if text[-1] == text[-2] and text[-1] not in "lsz" else text
    return text.removesuffix("e") if len(text) > 4 else text
