"""English."""

# Sentence ends
TITLES = "Dr dr Mr mr Mrs mrs Ms Mx Prof prof Rev Capt Sgt Lt Mt e.g E.g i.e I.e vs cf"
ABBREVIATIONS = """
    St Ave Rd Apt apt Jr Sr Inc Ltd Co Corp Dept dept etc approx incl a.m p.m U.S U.K Ph.D Fig fig
    Jan Feb Aug Sep Sept Oct Nov Dec
"""

# Keywords
STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being between both but by
    can could did do does doing during each for from had has have having he her here hers herself him
    himself his how i if in into is it its itself just me might more most my myself of on or other our
    ours ourselves out over own same shall she should so some such than that the their theirs them
    themselves then there these they this those through to too until up us very was we were what when
    where which while who whom whose why will with would you your yours yourself
"""
IRREGULAR_FORMS = """
    become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose:chosen come:came draw:drew:drawn drink:drank:drunk drive:drove:driven
    eat:ate:eaten fall:fell:fallen feed:fed feel:felt fight:fought find:found fly:flew:flown foot:feet
    forget:forgot:forgotten get:got:gotten give:gave:given go:went:gone:goes grow:grew:grown hear:heard
    hide:hid:hidden hold:held keep:kept know:knew:known lead:led learn:learnt lend:lent lose:lost
    make:made man:men mean:meant meet:met mouse:mice pay:paid person:people ride:rode:ridden run:ran
    say:said see:saw:seen sell:sold send:sent shoot:shot sing:sang:sung sit:sat sleep:slept
    speak:spoke:spoken spend:spent stand:stood steal:stole:stolen swim:swam take:took:taken teach:taught
    tell:told think:thought throw:threw:thrown tooth:teeth understand:understood wake:woke wear:wore:worn
    wife:wives win:won woman:women write:wrote:written
"""
NON_TOPICS = """
    thanks thank please hello hey okay yes yeah sure good great nice help need want like know think make get
    use using let try see look tell show give take going come really actually maybe also just still again
    now today tomorrow yesterday thing something way one two new first next last time work done noted always
    never not
"""

# Small talk
GREETING = [
    r"\b(?:hi|hello|hey|good (?:morning|afternoon|evening|night)|bye|goodbye)(?: there| all| everyone)?\b",
    r"\b(?:how are (?:you|things)(?: doing)?(?: today)?|how's it going|what's up)\b",
    r"\bhow(?:'s| is| was) your (?:day|morning|evening|week|weekend)(?: going)?\b",
    r"\b(?:(?:are )?you there|take care|see (?:you|ya)(?: tomorrow)?)\b",
]
ACKNOWLEDGEMENT = [
    r"\b(?:ok|okay|yes|no|yep|sure|got it|thanks|thank you|sounds good)\b",
    r"\b(?:i see|makes sense|will do|go ahead|never mind)\b",
]
PLEASANTRIES = """
    hi hello hey heya hiya howdy yo sup morning afternoon evening night goodnight gm gn bye goodbye cya
    later thanks thank thx ty tysm cheers appreciate appreciated ok okay k kk yes yeah yep yup no nope
    nah sure alright right fine good great nice cool awesome perfect excellent amazing brilliant lovely
    wonderful sweet lol lmao haha hahaha hehe hm hmm oh ah wow oops sorry please welcome noted
    understood gotcha agreed exactly done lgtm np ping test nevermind
"""
PLEASANT_PADDING = """
    a an the so very much lot lots many all and too again for to you your u it it's that that's this i
    i'm there then now really just is was one help job work works worked sounds looks have day see talk
    soon mate man buddy friend everyone worries problem thing
"""
_OF_OUR_TALK = (
    r"(?: (?:of|about|on|regarding|from))?"
    r"(?: (?:that|this|it|anything)(?: (?:about|from|in|at|yet|right)\b.*)?"
    r"| (?:what |that |anything )?(?:you|your|us|(?:(?:our|any|the) )?(?:previous|earlier|prior))\b.*"
    r"| (?:our|that|this|such an?) (?:conversation|chat|discussion).*)?"
)
DENIAL = [
    r"(?:sorry )?i (?:do not|don'?t) know(?: that)?",
    rf"(?:sorry )?i (?:do not|don'?t|cannot|can'?t) (?:recall|remember){_OF_OUR_TALK}",
    r"(?:sorry )?i (?:(?:do not|don'?t) have any|have no) (?:memory|memories|records?|information)"
    + _OF_OUR_TALK,
]

# Prompts
VAGUE_WORDS = """
    a an the and or but so also then too what what's which who whom whose when where why how about of
    for to in on at with from by as is are was were be been do does did done don't can could would
    should will have has had i me my we us our you your it it's its that that's this these those they
    them their he him his she her one ones other others another else more again same first second third
    last next previous former latter both either there here not any some much many long tell say said
    show give explain elaborate mean go continue try details detail exactly really now instead thing
"""
POINTER = [
    r"^(?:and|but|also|what about|how about)\b",
    r"\b(?:it|its|that|those|they|them|their|he|him|his|she|her|one|ones)\b",
]
GO_ON = [
    r"^(?:(?:ok|okay|please|let's),? ){0,3}(?:continue|resume|carry on|keep going|back to work)"
    r"(?:,? please)?\W*$"
]

# Whose words, and how firmly
OPENING_FILLER = [
    r"^(?:ok(?:ay)?|so|and|but|also|oh|well|actually|anyway|btw|by the way|fyi|please|honestly|right"
    r"|alright|yes|yeah|no(?=,))\b[,:]? "
]
HEDGE = [
    r"\b(?:maybe|might|perhaps|probably|not sure|unsure|i guess|wonder(?:ing)?)\b",
    r"\b(?:suppose|imagine|pretend|used to|yet|considering|lol|haha)\b",
    r"\b(?:today|tonight|for now|right now|this time|this once|at the moment)\b",
    r"\b(?:said|says|wrote|writes|told me)\b",
]
INTRODUCES_TEXT = [
    r"(?<!\bI)(?<!\bI just)(?<!\bwe)(?<!\bI've)(?<!\bit)(?<!\byou) "
    r"(?:texted|wrote|said|sent|emailed|messaged|replied|posted)(?: me| us| back)?(?: this)?:",
    r"^(?:(?:please|can you|could you) )?(?:translate|proofread)\b[^:\n]{0,60}:",
    r"\b(?:e-?mail|text|letter|reply|message|note) from (?:my |the |our |a )?\w+(?: \w+)?:",
    r"\b(?:got|received) this\b[^:\n]{0,60}:",
    r"\b(?:this|the following) (?:e-?mail|text|letter|message|post|review|dm)\b[^.?:\n]{0,60}[?:]\s*$",
    r"^(?:fwd?:|-+ ?(?:forwarded|original) message ?-+|begin forwarded message:)",
]

# Summaries


def _whole_words(*patterns: str) -> list[str]:
    """Unlike a word boundary, this lets a word touch Chinese text, a digit or an underscore."""
    return [rf"(?<![a-z])(?:{pattern})(?![a-z])" for pattern in patterns]


TASK = _whole_words(
    r"todos?|to-dos?|(?:open|outstanding|remaining) (?:tasks?|items?)|action items?|next steps?"
    r"|task(?=:)|(?:pending|next|remaining)(?=:)|^\[ \]",
    r"still (?:needs?|have to|has to|to do|to be|open|running|pending)|left to do|unfinished"
    r"|(?:is|are|remains?) (?:pending|open|outstanding)|not (?:done|finished)",
    r"(?:don't|do not) forget to|remember to|remind me|follow[- ]up on",
)
INSTRUCTION = _whole_words(
    r"(?:^|(?<=[,;:] )|please |you (?:must|should) )(?:always|never|do not|don't|avoid|only use)|must not",
    r"from now on|going forward|in future|at all times|(?:standing )?(?:instruction|rule|constraint)(?=:)",
    r"i(?:'d| would)? prefer|my preference|call me",
    r"remember that|remember(?=:)|keep in mind",
)
CHOICE = _whole_words(
    r"decided|^decision|decision(?= is| was)|agreed|chose|settled on|opted|approved",
    r"(?:let's|we'll|we will|i'll|i will) (?:go with|use|keep|stick)|going with|switch(?:ed|ing) to",
)
AIM = _whole_words(
    r"(?:my|our|the) (?:goal|aim|objective)|(?:goal|objective)(?=:)",
    r"(?:i'm|i am|we're|we are) (?:building|working on)",
)
PROBLEM = _whole_words(
    r"[a-z]{0,30}(?:error|exception)(?=:)|(?:an|this|the) error|errors? \d+",
    r"failed|fails|failing|crash(?:ed|es)|blocked|blocker|timed out|denied|broken|risk(?=:)|fatal"
    r"|(?:doesn't|does not|isn't|not) work(?:ing)?",
)
INTENTION = _whole_words(r"(?:i|we) (?:need|have|plan) to|(?:i|we)(?:'ll| will| must)|deadline|due (?:on|by)")
FINISHED = _whole_words(
    r"done|finished|completed?|fixed|resolved|closed|cancell?ed|merged|no longer needed|^\[x\]"
)
NOT_YET = [
    r"n't|'ll|\?|^to-?do\b",
    *_whole_words(
        r"not|never|yet|when|once|until|before|after|if|will|should|must|almost|nearly|partly|half|be|get"
    ),
]
HANDLE = _whole_words(r"id|pid|job|run|session|ticket|commit|started|created|saved|wrote")

# Categories of fact
EVENT = [r"\b(?:yesterday|today|tonight|this morning|last (?:night|week|month)|happened)\b"]

# Corrections and conflicts
_PROPER_NOUN = r"(?-i:[A-Z])[\w+#-]*"
_FROM_NOW = r"(?: now| instead| these days| from now on)?"
NAME_SETTING = [rf"(?:(?:you can |just )?call me|i go by) {_PROPER_NOUN}{_FROM_NOW}"]
LANGUAGE_SETTING = [rf"(?:always )?(?:reply|answer|respond)(?: to me)? in {_PROPER_NOUN}{_FROM_NOW}"]
FAVOURITE_SETTING = [
    r"my (?:favou?rite|preferred|go-to) ([\w -]{2,40}?) (?:is|are)(?: now)? "
    rf"{_PROPER_NOUN}(?: {_PROPER_NOUN}){{0,2}}{_FROM_NOW}"
]
WITHDRAWAL = [r"\bno longer\b|(?:\bnot|n't)\b.{1,80}\b(?:any ?more|any longer|after all)\b"]
WITHDRAWING_WORD = [r"\b(?:no longer|not|don't|any ?more|any longer|after all)\b|n't\b"]
PREFACE = [r"^(?:(?:remember|keep in mind)(?: that|:)|from now on,?|update:|correction:) "]
AUXILIARY = [r"'(?:m|re|s)\b|\b(?:am|is|are|do|does|an?|always|usually)\b"]
NEGATION = [r"\b(?:no longer|not|no|never|don't|doesn't)\b|n't\b"]
CHANGE = [
    r"(?<!from )\bnow\b|\b(?:instead|any ?more|after all|these days)\b",
    r"\b(?:switched|moved|migrated|changed|scratch that)\b",
]
ADDITION = [r"\b(?:also|too|as well)\b"]
COMPARISON = [r"\b(?:over|than)\b|\bprefer\b.{1,60} to\b"]
MANY_VALUED = [
    r"\b(?:allerg\w+|intolerant|likes?|loves?|enjoys?|hates?|dislikes?|prefers?)\b",
    r"\b(?:has|have|owns?|speaks?|plays?|uses?|needs?|wants?|can|decided|bought|visited)\b",
    r"\b(?:always|never|not|don't|avoid|must|should|also|too)\b",
    r"^(?:note|todo|lesson|rule)s?:",
]
HOME = [
    r"^(?:(?:i|we)(?:'m|'re|'ve| am| are| have)?(?: now| just)? |(?:the )?(?:user|owner) )?"
    rf"(?:lives? in|living in|based in|moved to|relocated to|settled in) {_PROPER_NOUN}"
]
EMPLOYER = [
    rf"^(?:i(?: now)? |(?:the )?(?:user|owner) )?works? (?:at|for) {_PROPER_NOUN}",
    r"^i(?:'ve| have)? (?:started|got) (?:a )?(?:new )?job at\b",
    r"^(?:my )?employer(?: is\b|:)",
]
CHOSEN_FOR = [
    r"\b(?:decided (?:to use|on)|settled on|go(?:ing)? with|stick(?:ing)? with|chosen?|picked) "
    r"[\w .+#-]{1,40}? (?:for|as) ([\w -]{2,40}?)(?= now\b| instead\b| because\b|[,;]|$)"
]

LIES_AHEAD = [
    r"\bremind me (?:to|about|on)\b|\b(?:is due|are due|deadline is|expires|renews)\b",
    r"\b(?:is|are) (?:on|booked for)\b|\bi(?:'ve got| have) (?:an?|the|my|to)\b",
]

THIRD_PERSON = "he she his her hers they their"

# Credentials
CODE_LABELS = "code lock unlock unlocks"
PASSWORD_LABELS = """
    passwords pasword passowrd storepass keypass password passwd passphrase pass_phrase passcode pwd pword pw
    p/w psk seed_phrase recovery_phrase mnemonic wifi_key wi-fi_key wpa_key wpa2_key network_key wifi_code
    shared_secret pre_shared_key passw passwrd pswd pwrd pass_word security_answer secret_answer
    memorable_word unlock_code wifi_pass security_key passwrod seed_words master_phrase
"""
WEAK_PASSWORD_LABELS = "pass requirepass"
TOKEN_LABELS = """
    secret token authtoken api_key access_key secret_key private_key account_key signing_key encryption_key
    master_key license_key licence_key product_key subscription_key auth_key app_key recovery_key
    recovery_code recovery_codes backup_code backup_codes app_specific bearer
"""
WEAK_TOKEN_LABELS = "key auth pat"
PIN_LABELS = "pin pin_code pin_number puk security_code cvv cvc tpin mpin"
LOGIN_LABELS = """
    login logins log_in logged_in logging_in signing_in log_on logon sign_in signed_in creds credential
    credentials user/pass
"""
ACCESS_LABELS = """
    account accounts acct username user admin root wifi wi_fi ssid network unlock unlocks opens_with locked
    encrypted decrypt connect get_in get_into open_with strong_enough hotspot gmail apple_id icloud facebook
    instagram netflix spotify
"""
OTHER_FIELDS = """
    user username login account ssid network wifi host hostname server port database db id name named called
    number no ref order ticket issue error commit hash sha version model build project address url email
    branch fingerprint serial promo coupon postal contract tx job request session ssh scp trace tracking
    invoice booking reference handle tag image cluster area zip country verification source qr dial ending
    container doc acct discount
"""
NOT_PASSWORDS = """
    a an the my your his her our their its this that it in on at of for to with from by as and or but if not
    no too so very still also now just only always never then what where which how why when is are was wrong
    right correct incorrect invalid valid weak strong long short safe secure insecure empty blank fine good
    bad ok okay old new same different set reset unset gone lost unknown private secret optional there here
    easy hard simple complex important necessary ready out up down about like case one stolen forgotten
    hidden written broken taken given chosen shown known sent kept mandatory required temporary random unique
    common obvious public mine yours elsewhere somewhere below above inside online enough today tomorrow
    yesterday soon due useless worthless terrible awful great dead toast garbage rubbish plaintext legit done
    default tbd todo n/a str string int bytes bool boolean text varchar none null nil true false yes
    undefined any input value password passwd pass pwd token bitwarden lastpass keepass keychain vault bcrypt
    scrypt better worse best worst weird hash credentials
"""
COMPLAINT = [r"\b(?:required|must|invalid|at least)\b"]
COPULA = [
    r"(?:['’]s|(?:is|was|are|(?:will|should|would) be)\b)"
    r"(?: (?:now|still|just|literally|actually|currently|probably)\b)?"
    r"(?! (?:changed|set|reset) to\b)",
    r"(?:(?:has been|was|is|got) )?(?:changed|set|reset|updated) to\b",
    r"(?:used to|to) be\b|been\b|reads\b",
    r"it['’]?s\b",
]
BECOMES = [r"to"]
BELONGING = [r"for|to|of|on|at|in|from"]
NAMES_AS_SECRET = [r"(?:is|was|as|for(?= the| my))(?: (?:my|the|our|your|his|her|their|a))?\b"]
NEW_CLAUSE = [r" (?:and|but|so|if|for|please|now|btw|lol)\b", r" (?:all (?:lower|one)|no (?:cap|space))"]
INFLECTED = [r"[a-z]{2,}(?:ed|ing|ly|[ai]ble|ive|ous|less|ful|ory|ary|ic|al)"]
DOOR = [r"\b(?:door|gate|locker|garage) $"]
USING = [r"with|us(?:e|ing)|typ(?:e|ing)|enter|tr(?:y|ied)|and|it"]
RENEWAL = [r"chang|\b(?:re)?set\b|\bnew\b|\bold\b|rotat|\bma[dk]e\b"]
DEVICE = [r"phone|ipad|tablet|laptop|android|watch\b|\bsim\b|screen|parental|profile"]
PASSPHRASE = ["phrase|seed|mnemonic"]
PAYMENT_CARD = [r"\bcard\b|visa|mastercard|amex|cv[vc]|\bexp"]
