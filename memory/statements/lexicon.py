"""What words mean to the rules: which things have one value at a time, and which states exclude each other.

Nouns are singular, verbs in their base form, and all as `wording` leaves them.
"""

from memory.statements.grammar import words
from memory.statements.tokens import singular

CUSTOMER, SHOP = "@customer", "@shop"

# Several of these can hold at once: to like tea is not to dislike coffee.
MANY_VALUED_VERBS = words(
    "accept allow ask believe buy call choose claim come complain cover eat email enjoy find fit handle help include "
    "know like love make offer operate order own provide recommend request return run say sell serve speak "
    "stock supply support tell think visit work apply manage answer"
)
MANY_VALUED_STATES = words("available allergic compatible suitable interested eligible in_stock sold subscribed")
# These state a measure, of which a thing has one.
MEASURING_VERBS = words("be cost weigh take last hold measure have contain owe charge get earn expire open close")
# These happen once, so their date or time has one value.
SCHEDULING_WORDS = words("end start expire arrive due scheduled expected launch renew born reopen reopens")
CHANGING_VERBS = words(
    "change switch move update increase reduce raise lower rise fall drop extend cut upgraded downgraded"
)
# These say little but where something goes or how it is done, so one may stand for another.
ROUTING_VERBS = words("go give send ship deliver issue pay make do done process handle come arrive")
LOCATING_VERBS = words("live based located headquartered situated")
USUALLY_SINGLE_SLOTS = {("work", "for"), ("work", "at"), ("work", "as"), ("make", "in"), ("make", "from")}
AFFILIATING_VERBS = words("play drive race")
# "Cards are accepted" says what the shop does.
SHOP_VERBS = words("accept allow offer sell stock provide")
IMPLIED_VERBS = {"prefer": words("want like"), "love": words("like"), "need": words("want"), "cover": words("include")}

OFFICES = words(
    "ceo cfo cto coo chair president minister chancellor premier monarch king queen emperor governor mayor head leader "
    "secretary general manager owner captain coach boss chief supervisor lead"
)
# A thing has one of each at a time.
ATTRIBUTES = OFFICES | words(
    "address postcode zip email phone mobile name surname nickname username password pin birthday carrier colour size "
    "tier level plan language currency timezone zone channel method provider processor bank website url "
    "capital headquarter location city country club team employer sku barcode version formula symbol warranty "
    "guarantee capacity limit balance rating deadline date day preference material"
)
# A thing usually has one of each, but may have more.
LOOSE_ATTRIBUTES = words(
    "status code number id reference supplier contact agent partner warehouse discount policy director"
)
# These pass through states, one at a time.
TRACKED_THINGS = words(
    "order parcel shipment shipping ticket case claim complaint dispute request return refund replacement repair "
    "payment invoice account subscription membership booking application voucher code status"
)
NUMBERED_THINGS = words("order item ticket invoice case parcel return")
SINGLING_ADJECTIVES = words("managing head preferred favourite default main primary only sole tracking account vat")
PREMISES = words("warehouse office headquarter hq depot factory shop store showroom studio") | {SHOP}
OFFICE_OF_VERB = {"own": "owner", "manage": "manager", "chaired": "chair", "headed": "head"}
POSTS = words("position post role office title job")
# The amount beside them already says what is measured: "the price of the mug is £8" is "the mug is £8".
MEASURE_NOUNS = {"money": words("price cost"), "mass": words("weight"), "duration": words("time")}
SERVICES = words("shipping return exchange")  # Their fee is their whole price, unlike a booking's.
MEASURE_ADJECTIVES = {"height": "tall", "width": "wide", "depth": "deep", "length": "long"}

# Within a class, one value excludes the others wherever only one is allowed.
_CLASSES = {
    "channel": "email phone sms text whatsapp chat post letter call messenger telegram mail",
    "remedy": "refund replacement exchange repair store_credit voucher credit",
    "payment": "card cash paypal bank_transfer cheque klarna visa mastercard amex",
    "carrier": "dhl dpd ups fedex evri hermes usps royal_mail yodel parcelforce gls tnt",
    "colour": "red blue green yellow black white grey brown pink purple orange navy beige teal cream",
    "tier": "bronze silver gold platinum basic premium pro",
    "size": "small medium large xs s m l xl xxl",
    "material": "cotton wool linen silk leather polyester ceramic glass plastic steel oak pine porcelain "
    "bamboo canvas suede nylon velvet wood metal",
    "language": "english french german spanish italian dutch polish portuguese welsh hindi arabic chinese japanese",
    "time of day": "morning afternoon evening",
    "party": f"customer buyer shop seller us {SHOP}",
    "speed": "standard express economy",
    "frequency": "daily weekly fortnightly monthly quarterly annually yearly annual",
    "currency": "gbp usd eur pound dollar euro sterling",
}
CLASS_OF = {singular(member): name for name, members in _CLASSES.items() for member in words(members)}
DESCRIBING_CLASSES = words("colour size material")

# Any word on the left excludes any on the right. Steps of one story (shipped, then delivered) are not listed.
_OPPOSITES = [
    ("open", "closed shut resolved"),
    ("delivered arrived", "lost missing in_transit pending"),
    ("shipped", "pending on_hold"),
    ("cancelled", "active confirmed in_transit pending shipped delivered"),
    ("approved accepted granted", "rejected pending"),
    ("rejected resolved complete completed paid", "pending"),
    ("late", "on_time early"),
    ("active enabled valid live", "suspended disabled expired paused blocked closed deactivated banned on_hold"),
    ("online up working", "offline down broken"),
    ("resumed restored reopened", "suspended paused stopped closed"),
    ("on", "off over"),
    ("damaged broken faulty", "intact undamaged"),
    ("allowed accepted", "banned"),
    ("included", "excluded extra"),
    ("successful succeeded", "failed unsuccessful"),
    ("happy satisfied", "angry upset"),
    ("true correct right", "false incorrect wrong"),
    ("permanent", "temporary"),
    ("inclusive", "exclusive"),
    ("public", "private"),
    ("locked", "unlocked"),
    ("full", "empty"),
    ("married", "single divorced"),
    ("automatic automatically", "manual manually"),
    ("cheap cheaper", "expensive dearer"),
    ("fast faster", "slow slower"),
    ("dishwasher_safe machine_washable", "hand_wash"),
    ("refundable returnable", "final"),
    ("in_stock available on_sale", "discontinued withdrawn suspended paused"),
]
OPPOSITES = frozenset(
    frozenset((one, other)) for left, right in _OPPOSITES for one in words(left) for other in words(right)
)
STATES = frozenset().union(*OPPOSITES) - words("on off over up down") | MANY_VALUED_STATES
_QUALITIES = words(
    "dishwasher_safe machine_washable hand_wash refundable returnable compatible suitable cheap expensive"
)
PASSING_STATES = (STATES - _QUALITIES) | words("out back over down ready gone upstairs downstairs")
# A thing has any number of these: "oven safe", "waterproof", "washable", "handmade".
QUALITY_ENDINGS = ("safe", "free", "proof", "friendly", "resistant", "certified", "able", "ible", "made", "member")

DISPROVED = words("retracted debunked disproved disproven refuted myth false untrue hoax")
ENDED = words("withdrawn discontinued ended scrapped abolished revoked expired cancelled removed stopped dropped")
WITHHOLDING = words("banned excluded suspended paused lapsed quit finished closed shut ceased waived")
# Stems alike enough to raise a doubt, though not to retire a fact.
NEAR_SYNONYMS = {"deliver": "ship", "shut": "close", "payment": "pay", "in_stock": "available", "stock": "available"}
CLAIM_NOUNS = words("claim idea theory statement belief notion rumour finding")
# Words that carry little of what a policy is about: "the returns window" is "returns are accepted within".
LIGHT_WORDS = {SHOP} | words(
    "be have get take cost price fee charge offer give accept allow provide make can must window period time policy "
    "customer item order purchase life limit last come all use available total rate valid apply need require"
)

# A person can live in one of these and in a town as well.
REGIONS = words(
    "uk usa england scotland wales ireland france germany spain italy portugal netherlands belgium switzerland "
    "austria poland sweden norway denmark finland greece turkey canada mexico brazil argentina australia zealand india "
    "pakistan china japan korea nigeria kenya egypt california texas florida ontario bavaria kent essex sussex devon "
    "cornwall surrey norfolk suffolk"
)
WIDE_REGIONS = words("uk usa europe eu asia africa america")
# An unknown place may be a district of one of these.
CITIES = words(
    "aberdeen bradford coventry derby dundee exeter hull norwich plymouth portsmouth reading southampton swansea "
    "london manchester birmingham leeds liverpool bristol sheffield newcastle nottingham leicester glasgow edinburgh "
    "cardiff belfast dublin york bath oxford cambridge brighton paris lyon berlin munich hamburg madrid barcelona rome "
    "milan lisbon amsterdam vienna boston chicago seattle austin denver toronto sydney melbourne tokyo delhi mumbai"
)
PARTS_OF_BUILDINGS = words("flat unit building floor suite room apartment block")
STREETS = words("street road lane avenue square close way park estate")
