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
