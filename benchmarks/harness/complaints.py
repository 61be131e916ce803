"""Synthetic complaints. They cluster by department and fault, as a shop's do, but a hundred thousand hold few ties."""

import random
from typing import NamedTuple


def _each(phrases: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in phrases.split("|")]


class Department(NamedTuple):
    goods: list[str]
    kinds: list[str]
    faults: list[str]


DEPARTMENTS = [
    Department(*map(_each, department))
    for department in (
        (
            """mug|teapot|casserole dish|frying pan|chopping board|salad bowl|cafetiere|bread bin|cake tin|wok|colander|
            butter dish|pepper mill|gravy boat|carving knife|lunch box""",
            "enamel|copper|stoneware|bamboo|cast iron|speckled|non-stick|hand-painted|glass|marble",
            """cracked in the dishwasher|has a chip on the rim|has started to rust|lost its handle|stains at once|
            makes food taste of metal|warped in the heat|came without its lid|is flaking into our dinner|leaks""",
        ),
        (
            """kettle|toaster|blender|hair dryer|vacuum cleaner|iron|microwave|air fryer|dehumidifier|fan heater|
            coffee machine|sewing machine|slow cooker|toothbrush|shaver|juicer""",
            "compact|cordless|digital|retro|stainless|travel|refurbished|quiet|dual-voltage|family-size",
            """trips the fuse|smells of burning plastic|will not switch on|cuts out after a minute|rattles loudly|
            has a foreign plug|shows an error code|gave me a shock|gets too hot to touch|has a frayed cable""",
        ),
        (
            """raincoat|jumper|dress|shirt|cardigan|scarf|blazer|skirt|hoodie|swimsuit|dressing gown|waistcoat|fleece|
            school uniform|tracksuit|hat""",
            "navy|linen|merino|floral|petite|maternity|velvet|checked|mustard|organic cotton",
            """shrank in the first wash|is two sizes too small|has a split seam|dyed my other laundry|itches terribly|
            still has the security tag on|is see-through|has a broken zip|had clearly been worn|lost its buttons""",
        ),
        (
            """wardrobe|bookcase|sofa|desk|bunk bed|dining table|stool|armchair|sideboard|mattress|cot|shoe rack|
            mirror|chest of drawers|bench|filing cabinet""",
            "oak|walnut|flat-pack|corner|folding|rattan|upholstered|pine|extending|antique-style",
            """wobbles|came with no screws|will not fit up the stairs|has holes drilled in the wrong places|creaks|
            sags in the middle|has woodworm|has a deep scratch|collapsed under me|has peeling veneer""",
        ),
        (
            """tablet|laptop|smart watch|speaker|headset|camera|router|printer|e-reader|phone|keyboard|monitor|
            doorbell|games console|projector|dash cam""",
            "wireless|second-hand|waterproof|budget|portable|silver|gaming|touchscreen|rechargeable|mini",
            """will not hold a charge|keeps dropping the wifi|froze during an update|has dead pixels|buzzes constantly|
            is locked to someone else's account|will not pair|restarts by itself|has a swollen battery|is a fake""",
        ),
        (
            """lawnmower|hose reel|parasol|barbecue|greenhouse|wheelbarrow|bird feeder|hedge trimmer|water butt|
            hammock|planter|gazebo|compost bin|pressure washer|shed|trellis""",
            "green|heavy-duty|galvanised|wall-mounted|cedar|large|lightweight|recycled|telescopic|patio",
            """blew over in a light wind|faded in the sun|split in the frost|jams on wet leaves|lets the rain in|
            has a bent frame|went mouldy|has sharp edges|is impossible to assemble|seized up over winter""",
        ),
        (
            """doll's house|train set|jigsaw|scooter|teddy bear|board game|kite|pushchair|paddling pool|robot|
            xylophone|rocking horse|craft kit|high chair|night light|puppet theatre""",
            "wooden|musical|rainbow|dinosaur|personalised|toddler's|pirate|glow-in-the-dark|unicorn|deluxe",
            """is missing pieces|has a part that a baby could swallow|frightens my son|has the name spelt wrongly|
            snapped on the first day|sheds paint|has no safety mark|is too hard for the stated age|pinches fingers|
            has instructions only in German""",
        ),
        (
            """moisturiser|shampoo|perfume|sun cream|lipstick|hair dye|candle|bath oil|face mask|aftershave|serum|
            nail polish|deodorant|soap|mascara|hand wash""",
            "lavender|vegan|unscented|citrus|sensitive|luxury|rose|herbal|coconut|anti-ageing",
            """gave me a rash|is past its date|had a broken seal|has separated|was half empty|stings my eyes|
            smells nothing like the sample|contains nut oil|leaked over the parcel|has a new formula""",
        ),
        (
            """tent|bicycle|rucksack|treadmill|sleeping bag|yoga mat|helmet|kayak|tennis racket|wetsuit|fishing rod|
            rowing machine|suitcase|head torch|skateboard|camping stove""",
            "junior|carbon|ultralight|orange|professional|beginner's|all-weather|reflective|touring|padded",
            """failed on its first outing|has a torn strap|is far heavier than listed|has a slow puncture|squeaks|
            slips when wet|will not fold away|has a stuck buckle|has been recalled by its maker|soaks through""",
        ),
        (
            """hamper|cheese box|birthday cake|coffee subscription|case of wine|dog food|tea selection|olive oil|
            chocolate tin|veg box|bouquet|honey|turkey|cat litter|spice set|granola""",
            "Christmas|organic|monthly|gluten-free|Italian|fair-trade|seasonal|premium|bulk|local",
            """was warm when it came|had insects in it|made us ill|was under weight|had gone off|was squashed flat|
            lists no allergens|had things swapped without asking|tastes stale|expires tomorrow""",
        ),
    )
]
MISHAPS = _each(
    """never turned up|went to my old address|was charged to my card twice|is stuck at customs|is not the one I chose|
    was left in the recycling bin|is marked delivered but is not here|has been at the depot for ages|came twice|
    cost more at the checkout than on the page|was cancelled without a word|looks nothing like the photo|
    was stolen from the porch|went back to you and I have heard nothing|did not earn my loyalty points|
    was thrown over the fence|came with somebody else's invoice|was dispatched after I cancelled|
    has a tracking link that does not work|was not covered by my discount code|dropped in price the next day|
    is in a locker that will not open|was not gift-wrapped|has been out of stock since I paid|
    was billed in dollars|needs a VAT receipt|was refused by the returns desk|came in an empty box"""
)
FRAMES = _each(
    """My {thing} {fault}.|The {thing} that I bought {when} {fault}.|I ordered a {thing} {when} and it {fault}.|
    Customer says the {thing} {fault}.|We got a {thing} for my {person}, but it {fault}.|
    Hello, the {thing} sent to {town} {fault}.|Problem with a {thing}: it {fault} and {second}.|
    The {thing} in order {number} {fault}.|Why is it that your {thing} {fault}?|
    My {person} tells me that the {thing} {fault}.|Very disappointed, the {thing} {fault}, and it {second} too."""
)
PEOPLE = _each(
    """mother|father|daughter|nephew|neighbour|landlord|wife|husband|grandson|colleague|sister|flatmate|carer|teacher|
    aunt|best friend|boss|lodger|twins|godchild"""
)
TOWNS = _each(
    """Leeds|Cardiff|Belfast|Inverness|Truro|Norwich|Dublin|Bristol|Jersey|Oxford|Glasgow|Hull|Brighton|Derby|Shetland|
    Lyon|Madrid|Toronto|Swansea|York|Carlisle|Dover|Exeter|Berlin"""
)
TIMES = _each(
    """yesterday|last week|in January|before Easter|on Black Friday|a fortnight ago|in the summer sale|this morning|
    two years ago|on Monday|at the weekend|in October|through the app|by phone|with a voucher|on finance"""
)
CIRCUMSTANCES = _each(
    """It was a present for my {person}.|The box was soaked through.|I have written twice already.|
    We move to {town} on Friday.|I paid extra for next-day delivery.|My {person} signed for it.|I have photos.|
    Your branch in {town} would not help.|I was on hold for an hour.|This is the third one.|I have lost the receipt.|
    The driver was rude to my {person}.|It is still under warranty.|I am disabled and cannot get to a post office.|
    The wedding is in {town} next week.|I paid with PayPal.|My bank has opened a dispute.|I run a small cafe.|
    The chat window keeps closing.|I threw the packaging away.|I cannot log in to my account.|
    I followed the leaflet exactly.|The maker told me to ask you.|We are on holiday in {town}.|
    I have shopped with you for years.|My {person} had the same trouble.|An engineer looked at it {when}.|
    The reviews were so good.|I work nights.|I have no printer for a label.|It is for a school fair.|
    I took a day off for this.|My {person} is in hospital.|The card I used has expired.|I also bought a {other}."""
)
WISHES = _each(
    """Please refund me.|Can you send another?|What do I do now?|Store credit would do.|Call me back.|
    I want to speak to a manager.|Could it be repaired?|Please collect it.|I would keep it for a discount.|
    Cancel the rest of my order.|Can I swap it for a {other}?|Who pays the postage?|I expect compensation.|
    Is this normal?|Close my account.|Please look into it.|Send the spare part.|I shall go to Trading Standards."""
)
RESOLUTIONS = _each(
    """Refunded in full.|Sent a replacement.|Gave store credit.|Refunded the postage.|Booked a repair.|
    Sent the missing part.|Opened a claim with the courier.|Refunded half, and the customer kept it.|
    Arranged a collection.|Explained the returns policy.|Passed it to the maker.|Exchanged it for another."""
)


def complaint(seed: str) -> str:
    """There are so many that two seeds hardly ever give the same one."""
    chance = random.Random(seed)
    pick = chance.choice
    goods, kinds, faults = pick(DEPARTMENTS)
    fault, second = chance.sample(faults if chance.random() < 0.6 else MISHAPS, 2)
    sentences = [pick(FRAMES), *chance.sample(CIRCUMSTANCES, pick((1, 1, 2))), pick(WISHES)]
    return " ".join(sentences).format(
        thing=f"{pick(kinds)} {pick(goods)}",
        other=pick(pick(DEPARTMENTS).goods),
        fault=fault,
        second=second,
        person=pick(PEOPLE),
        town=pick(TOWNS),
        when=pick(TIMES),
        number=chance.randrange(10**6, 10**7),
    )


def resolution(seed: str) -> str:
    return random.Random(f"resolution {seed}").choice(RESOLUTIONS)
