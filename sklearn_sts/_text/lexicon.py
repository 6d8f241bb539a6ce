"""The closed word classes of English."""

_NEGATED_VERBS = (
    "ain aren can couldn didn doesn don hadn hasn haven isn mustn needn shan shouldn wasn weren "
    "won wouldn"
).split()

NEGATIONS = frozenset(
    "no not n't never none nobody nothing nowhere neither nor cannot without non".split()
    + [f"{verb}{ending}" for verb in _NEGATED_VERBS for ending in ("'t", "t")]
)

NUMBER_WORDS = dict(
    zip(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
        ninety hundred thousand million billion trillion""".split(),
        [*range(20), *range(20, 101, 10), 10**3, 10**6, 10**9, 10**12],
        strict=True,
    )
)

FUNCTION_WORDS = frozenset(
    """
    a an the this that these those some any each every either another both all such
    i me my mine myself we us our ours ourselves you your yours yourself yourselves
    he him his himself she her hers herself it its itself they them their theirs themselves
    someone somebody something anyone anybody anything everyone everybody everything
    who whom whose which what when where why how whoever whatever there
    about above across after against along among amongst around as at before behind below beneath
    beside besides between beyond by despite down during except for from in inside into near of
    off on onto out outside over per since than through throughout to toward towards under
    underneath until till up upon via with within
    and or but so yet because although though if unless whether while whereas
    can could may might must shall should will would ought
    's 're 've 'll 'd 'm s i'm i've i'll i'd you're you've you'll you'd he's he'll he'd
    she's she'll she'd it's it'll we're we've we'll we'd they're they've they'll they'd
    that's there's what's who's
    """.split()
)

AUXILIARIES = frozenset("be am is are was were been being have has had having do does did".split())

CALENDAR_WORDS = """
    monday tuesday wednesday thursday friday saturday sunday yesterday today tomorrow
    january february march april may june july august september october november december
""".split()

MONTHS = CALENDAR_WORDS[-12:]

ORDINAL_WORDS = dict(
    zip(
        """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
        thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth
        thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth hundredth""".split(),
        [*range(1, 20), *range(20, 101, 10)],
        strict=True,
    )
)

# Each unit's name, then its other spellings, then its exact size in another unit. A name also
# stands for its singular. A spelling with a question mark can mean something else as well.
UNITS = """
    micrograms mcg μg = 0.000001 grams; milligrams mg = 0.001 grams; grams g gm?;
    kilograms kg kgs kilo kilos = 1000 grams; tonnes = 1000000 grams; ounces oz;
    pounds lb? lbs? £? gbp?; millimeters mm = 0.001 meters; centimeters cm = 0.01 meters;
    meters m?; kilometers km = 1000 meters; inches inch = 0.0254 meters;
    feet foot ft = 0.3048 meters; yards yd = 0.9144 meters; miles = 1609.344 meters;
    milliliters ml mL = 0.001 liters; liters l? L?; gallons; mph; kph km/h;
    milliseconds ms = 0.001 seconds; seconds sec secs; minutes min? mins = 60 seconds;
    hours h? hr hrs = 3600 seconds; days = 86400 seconds; weeks wk wks = 604800 seconds;
    months; years yr yrs = 12 months; times; percent % per_cent;
    dollars $ usd?; euros € eur; yen ¥? jpy; rupees ₹ inr; cents ¢;
    degrees °; celsius °C °c degrees_celsius degrees_c;
    fahrenheit °F °f degrees_fahrenheit degrees_f;
    kilobytes kB KB kb?; megabytes MB mb?; gigabytes GB gb?; terabytes TB tb?;
    watts W w?; kilowatts kW kw? = 1000 watts; volts V v?; amps; milliamps mA = 0.001 amps;
    hertz Hz hz; megahertz MHz mhz? = 1000000 hertz; gigahertz GHz ghz = 1000000000 hertz
"""
