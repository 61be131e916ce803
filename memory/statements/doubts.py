"""The fallback for clauses that no strict rule settles. What it finds is never more than a doubt.

Two clauses about one thing are in doubt when they answer one question differently and nothing shows that both answers
fit: no label or qualifier tells them apart, they are not events that add up, and the relation takes only one value.
"""

from collections.abc import Iterable

from memory.statements import lexicon
from memory.statements.canonical import FREE
from memory.statements.clauses import OBJECT, Clause, Slot, Tense
from memory.statements.gists import KINDS, Gist, content, stems
from memory.statements.grammar import is_past_form, words
from memory.statements.lexicon import CUSTOMER, ROUTING_VERBS, SHOP
from memory.statements.tokens import Kind, keys
from memory.statements.values import amounts_clash, identities_clash, shape

_OPPOSITES = frozenset(map(stems, lexicon.OPPOSITES))
_TWO_ENDS = [stems(pair) for pair in (("open", "close"), ("start", "end"), ("minimum", "maximum"))]
_CHARGING = stems(words("pay charge cost fee"))
_WAITING = stems(words("waiting awaiting pending ready in_transit on_hold"))
_CONTACTS = stems(words("address home phone email"))
_OPPOSED_ROLES = (("to", "from"), ("before", "after"), ("in", "outside"), ("to", "outside"))
_PLACES = words("in at on with under inside outside near")
_MEANS = words("by with from through as to in at on into after before")
_WISHES = words("prefer want like")


def in_doubt(one: Gist, other: Gist) -> bool:
    """Call it both ways round."""
    if _are_told_apart(one, other):
        return False
    if one.is_event or other.is_event:
        return one.is_event and _ends_a_wait(one, other)
    if one.denies != other.denies:
        return one.denies and (_denies(one, other) or _rival_states(one, other))
    if one.clause.negated or other.clause.negated or not (one.is_english or other.is_english):
        return False
    rules = (_rival_amounts, _rival_contacts, _rival_words, _rival_states, _rival_slots, _replaces)
    return any(rule(one, other) for rule in rules)


def _are_told_apart(one: Gist, other: Gist) -> bool:
    first, second = one.clause, other.clause
    ours, theirs = one.about - other.content, other.about - one.content
    is_narrower = first.head == second.head and (ours or theirs) and not (first.identifiers & second.identifiers)
    if (ours and theirs) or is_narrower or {first.head, second.head} == {SHOP, CUSTOMER}:
        return True
    if first.verb == second.verb != "be" and first.subject and keys(first.subject) == keys(second.slot(OBJECT)):
        return True  # Who does it to whom.
    odd = one.roles ^ other.roles
    return any({a, b} <= odd and (a in one.roles) != (b in one.roles) for a, b in _OPPOSED_ROLES)


def _same_thing(one: Gist, other: Gist) -> bool:
    return one.about == other.about and (bool(one.about) or one.clause.head == other.clause.head)


def _ends_a_wait(event: Gist, state: Gist) -> bool:
    is_waiting = state.clause.tense is Tense.PRESENT and (state.said & _WAITING or "being" in state.clause.manner)
    return bool(is_waiting and state.about) and _same_thing(event, state)


def _denies(denial: Gist, claim: Gist) -> bool:
    """Whether what one denies, or says has ended, is most of what the other says."""
    shared = denial.content & claim.content
    if not shared or (denial.amounts and claim.amounts and denial.amounts != claim.amounts):
        return False
    ours, theirs = denial.own(claim), claim.own(denial)
    if shared <= denial.about and _same_thing(denial, claim):
        says_more = claim.content - shared or any(amount.dimension for amount in claim.amounts)
        if denial.content - shared or (says_more and not denial.ending):
            return False  # They share only their subject.
    if ours and theirs:
        return denial.clause.verb != claim.clause.verb and len(ours | theirs) <= len(shared)
    if ours:
        return len(ours) <= len(shared) and (len(shared) > 1 or not denial.clause.negated)
    if denial.content <= claim.content and not denial.ending and shared - denial.about:
        return not claim.about - shared or len(shared) > 1
    # A discontinued mug is still blue.
    describes = claim.clause.verb == "be" and theirs and shared <= claim.about and _same_thing(denial, claim)
    slack = bool(denial.ending or denial.clause.changed) - bool(denial.verb - shared)
    return not describes and len(theirs) <= len(shared) + slack


def _rival_amounts(one: Gist, other: Gist) -> bool:
    """Whether they put two figures on one matter, however each is worded."""
    first, second = one.clause, other.clause
    ours, theirs = one.own(other), other.own(one)
    shared = one.content & other.content
    if (ours and theirs) or first.tense is second.tense is Tense.PAST:
        return False
    if FREE.amount in one.amounts and not other.amounts:
        return bool(shared and other.said & _CHARGING)
    mine, others = one.amounts - other.amounts, other.amounts - one.amounts
    if not any(amounts_clash(a, b) for a in mine for b in others):
        return False
    if len({a.dimension for a in mine} & {b.dimension for b in others}) > 1:
        return False  # One figure says when the other applies: "£4 at 1 kg", "£9 at 5 kg".
    if any(pair <= one.said ^ other.said for pair in _TWO_ENDS):
        # To open at nine is not to close at five, but to be open until eight is to close at eight.
        return "until" in one.roles and "open" in one.said and one.about == other.about
    if first.verb == second.verb and one.lists and one.roles == other.roles:
        return False
    has_topic = shared or (not ours | theirs and (one.said & other.said) - stems([SHOP, "be", "have"]))
    return bool(has_topic) and len(ours | theirs) <= len(shared) + 1


def _rival_contacts(one: Gist, other: Gist) -> bool:
    """Whether they give one party two addresses or numbers: "her address is ...", "now lives at ..."."""
    if one.about - _CONTACTS != other.about - _CONTACTS or (one.clause.head == SHOP) != (other.clause.head == SHOP):
        return False
    if not all(gist.clause.verb in ("be", "live") and len(gist.predicate) == 1 for gist in (one, other)):
        return False
    ours, theirs = one.predicate[0].phrase, other.predicate[0].phrase
    is_contact = shape(ours) in (Kind.PHONE.name, Kind.EMAIL.name) or (shape(ours) == "numbered" and bool(one.names))
    return is_contact and one.clause.head != other.clause.head and bool(identities_clash(ours, theirs))


def _rival_words(one: Gist, other: Gist) -> bool:
    """Whether they are alike but for two opposites, or two values of one sort."""
    first, second = one.clause, other.clause
    ours, theirs = one.content - other.content, other.content - one.content
    is_parallel = first.verb == second.verb and first.passive == second.passive
    if one.amounts != other.amounts:
        return False
    adds_up = is_parallel and one.lists and first.verb != "run"
    if not one.content & other.content and not (is_parallel and _same_thing(one, other)):
        return False
    for a, b in ((a, b) for a in ours for b in theirs):
        if not (one.own(other) - {a} and other.own(one) - {b}):
            is_kindred = KINDS.get(a, a) == KINDS.get(b, b) and (not adds_up or KINDS.get(a) in ("tier", "frequency"))
            is_opposed = {a, b} in _OPPOSITES or b in stems([f"un{a}", f"dis{a}", f"non{a}"])
            if is_kindred or (is_opposed and not adds_up):
                return True
    names = one.names & ours, other.names & theirs
    is_renamed = all(names) and not (one.own(other) - names[0] and other.own(one) - names[1])
    return is_renamed and not is_parallel and bool((one.content & other.content) - one.verb - other.verb or one.about)


def _rival_states(one: Gist, other: Gist) -> bool:
    """A mug has many qualities at once, but an order or an account is in one state, and anything in one place."""
    first, second = one.clause, other.clause
    if not first.subject or not _same_thing(one, other) or not (_is_state(one) and _is_state(other)):
        return False
    if first.tense is second.tense is Tense.PAST and not one.denies:
        return False  # Steps of one story.
    if (one.content & other.content) - one.about and one.own(other) and other.own(one):
        return False  # One state in two places: "sold out in green", "in stock in navy".
    is_tracked = first.identifiers or first.head in lexicon.TRACKED_THINGS
    if is_tracked or (_is_passing(one) and _is_passing(other)):
        return True
    return bool(one.about) and not one.denies and _is_unplaced(one) and _is_unplaced(other)


def _is_unplaced(gist: Gist) -> bool:
    """Whether it is a bare description of no known sort, so that nothing says another can hold beside it."""
    value = gist.clause.slot(OBJECT)
    if not value or len(gist.predicate) > 1 or gist.clause.tense is not Tense.PRESENT or _is_passing(gist):
        return False
    return shape(value) == "plain" and not value[-1].text.endswith(lexicon.QUALITY_ENDINGS)


def _is_state(gist: Gist) -> bool:
    clause = gist.clause
    is_detail = gist.amounts or any(KINDS.get(one) in lexicon.DESCRIBING_CLASSES for one in gist.content - gist.about)
    is_dated = any(slot.role == "on" and shape(slot.phrase) == Kind.DATE.name for slot in gist.predicate)
    if is_detail or is_dated or clause.one_of_many or (gist.lists and not clause.perfect):
        return False
    if clause.verb == "be":
        return not any(slot.role in ("for", "from", "about") for slot in gist.predicate[:1])
    return clause.perfect or "being" in clause.manner or not (gist.predicate or clause.manner - {"usually"})


def _is_passing(gist: Gist) -> bool:
    """Whether the state is of a sort that comes and goes, unlike "waterproof"."""
    texts = {token.text for token in gist.clause.slot(OBJECT)}
    if not texts:
        return gist.clause.verb != "be" or bool(gist.roles & _PLACES)
    return bool(texts & lexicon.PASSING_STATES or gist.clause.perfect)


def _rival_slots(one: Gist, other: Gist) -> bool:
    """Whether one frame is filled in two ways. Objects usually add up; a place, time or means usually does not."""
    first, second = one.clause, other.clause
    is_same_verb = first.verb == second.verb or {first.verb, second.verb} <= ROUTING_VERBS
    if not is_same_verb or not _same_thing(one, other) or Tense.PAST in (first.tense, second.tense):
        return False
    ours, theirs = _new_slots(one.predicate, other), _new_slots(other.predicate, one)
    if not ours or not theirs or one.amounts or other.amounts:
        return False
    a, b = ours[0], theirs[0]
    if first.verb in _WISHES:
        return len(ours) == len(theirs) == 1 and _rival_wishes(first, a, b)
    if len(ours) + len(theirs) > 2:
        return False
    if a.role == b.role == "on" and shape(a.phrase) == shape(b.phrase) == "name":
        return bool(one.about)
    if one.lists and other.lists:
        return False
    if Kind.DATE.name in (shape(a.phrase), shape(b.phrase)):
        is_timetable = first.verb in ("be", "open", "close", "ship", "deliver")
        return shape(a.phrase) == shape(b.phrase) and a.role == b.role and not is_timetable
    if a.role == b.role == OBJECT:
        return _rival_complements(first, a, b)
    if first.verb == "be":
        is_alone = len(one.predicate) == len(other.predicate) == 1
        return is_alone and a.role == b.role and a.role in _PLACES
    if "to" in (a.role, b.role) and first.verb in ("ship", "deliver") and not first.passive:
        return False
    if a.role == OBJECT:
        return b.role in _MEANS and len(a.phrase) == 1 and not first.one_of_many  # "Pays upfront", "pays on delivery".
    is_one_question = a.role == b.role or (first.verb != "make" and not {a.role, b.role} & {"with", "after", "before"})
    return {a.role, b.role} <= _MEANS and is_one_question and first.verb != "live"


def _new_slots(slots: Iterable[Slot], other: Gist) -> list[Slot]:
    return [slot for slot in slots if content(slot.phrase) - other.content]


def _rival_wishes(first: Clause, a: Slot, b: Slot) -> bool:
    ours, theirs = content(a.phrase), content(b.phrase)
    if a.role == b.role == OBJECT and first.verb != "prefer":
        return False
    is_of_two_sorts = any(one in KINDS for one in ours ^ theirs)
    return a.role == b.role and a.role in (OBJECT, "to", "in", "at") and bool(ours & theirs) and not is_of_two_sorts


def _rival_complements(first: Clause, a: Slot, b: Slot) -> bool:
    """Two grades of one thing ("full price", "half price"), two names, or two manners ("arrives assembled")."""
    ends = a.phrase[-1].text, b.phrase[-1].text
    if ends[0] == ends[1]:
        return not ends[0].endswith(lexicon.QUALITY_ENDINGS)
    if first.verb == "be":
        return bool(first.subject) and not first.one_of_many and shape(a.phrase) == shape(b.phrase) == "name"
    return all(is_past_form(end) or end.endswith("ly") for end in ends)


def _replaces(change: Gist, old: Gist) -> bool:
    """Whether one announces a change, or an "only", to what the other is about."""
    first, second = change.clause, old.clause
    if not change.changes or second.tense is Tense.PAST or change.content == old.content:
        return False
    is_adding = change.lists or (first.verb in ("ship", "deliver") and "to" in change.roles)
    if is_adding and "only" not in first.manner:
        return False
    ours, theirs = change.own(old), old.own(change)
    shared = change.content & old.content
    sorts = change.sorts(ours), old.sorts(theirs)
    if sorts[0] & sorts[1]:
        is_known = bool(sorts[0] & sorts[1] & set(KINDS.values()))
        return bool(shared - change.verb) or (_same_thing(change, old) and (is_known or first.verb == second.verb))
    if _same_thing(change, old) and shared <= change.about | change.verb:
        # With only the subject in common, the rest must at least be put the same way.
        if first.verb != second.verb or not first.verb:
            return False
        if "only" in first.manner and (old.roles == {OBJECT} or first.verb == "be" or first.passive):
            return True
        if first.verb == "be":  # "Is now dishwasher safe" adds a quality.
            return bool(change.about) and not any(sorts) and _is_passing(change) == _is_passing(old)
        return not any(sorts) and change.roles == old.roles
    return bool(shared) and not (ours and theirs and len(shared) < 2) and not old.about - shared and not any(sorts)
