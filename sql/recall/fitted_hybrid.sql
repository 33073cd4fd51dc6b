-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -2.395 +1.92*best_similarity +0.981*best_both +0.551*known -0.102*words -0.701*names_speaker +0.546*is_question -0.661*is_unspaced +0.318*needs_memory +1.19*wants_advice AS unit0,
        0.572 -3.88*crowd +1.77*best_both +0.195*best_rarity +0.798*size +0.0891*words -1.04*names_speaker -0.235*names_day +0.185*is_question +0.172*is_unspaced +0.0281*worded_so +0.499*wants_advice +0.163*can_change AS unit1,
        -2.571 -0.715*best_similarity +0.103*best_coverage +0.755*crowd +0.185*known -0.293*best_rarity +1.48*size -0.483*words -0.47*names_speaker -0.782*is_question +0.463*is_unspaced +1.17*wants_advice AS unit4,
        0.816 +1.46*best_similarity +0.234*known +0.377*best_rarity +0.088*is_question +0.542*is_unspaced +0.139*needs_memory -1.53*wants_advice +0.136*can_change AS unit5,
        -0.091 -0.0943*best_coverage -1.48*best_both -0.248*known -0.235*best_rarity +0.775*size -0.307*words +0.00526*is_question +0.629*worded_so -0.0195*needs_memory +1.47*wants_advice +0.489*can_change AS unit6,
        -3.185 +1.79*best_similarity -0.612*best_coverage -0.489*crowd +0.0905*best_both -1.29*known +0.0821*best_rarity -0.495*size +0.853*words +3.4*names_speaker -0.585*names_day +1.24*is_question -1.24*is_unspaced +0.184*needs_memory +0.647*wants_advice AS unit8,
        exp(4.781 -2.04*best_similarity -0.758*best_both -0.795*known +0.155*words +0.58*names_speaker -0.467*is_question +0.569*is_unspaced -0.299*needs_memory -1.28*wants_advice
        +1.445*max(0, -0.005 +0.143*size +0.0832*words -0.494*names_speaker +0.139*is_question -1.01*worded_so -0.87*needs_memory)
        +0.242*max(0, 0.204 +0.00107*best_coverage +0.00326*crowd -0.0659*best_rarity +0.155*size -0.133*words +0.00208*names_speaker -0.0573*is_question -0.00212*is_unspaced -0.00106*worded_so -0.0679*wants_advice -0.0116*can_change)) AS odds_of_nothing
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        exp(unit0 +2.7*similarity +0.773*nearness +1.59*coverage +0.819*keywords +0.535*rarest +0.268*phrase -0.198*place +0.501*length +0.694*precedes +0.263*follows_two +0.103*answers +0.57*thread +0.361*is_note +1.37*is_fact -2.03*is_reply -1.71*is_later_part +2.08*is_named +2.73*on_the_day -0.18*names_time +1.19*says_when +0.309*prior -0.0291*newer +0.123*is_later +0.235*kinship +0.753*taste +0.325*subject
        +1.412*max(0, unit1 +0.85*similarity -0.635*nearness -4.09*coverage +0.0917*phrase -0.38*length +0.388*follows +1.31*follows_two -0.768*precedes_two +2.11*answers -1.96*thread -2.09*is_note -0.239*is_reply +0.199*asks -0.222*names_time +0.178*newer +0.0817*is_later -0.449*taste +1.56*change +0.302*subject)
        -1.092*max(0, unit4 -2.53*similarity -0.0441*nearness -1.64*coverage -0.487*phrase +0.384*place +0.354*length +0.174*follows +0.771*precedes +0.751*follows_two +0.527*answers +1.18*thread +1.45*is_note +0.097*is_reply +0.208*is_later_part -1.16*is_named +0.592*on_the_day +0.136*names_time +1.17*says_when -1.03*prior -0.0685*newer +0.463*is_later +0.377*kinship)
        -1.213*max(0, unit5 -1.72*similarity -0.731*coverage -1.06*keywords -0.228*rarest -0.169*phrase -0.135*length -1.08*follows -1.39*precedes -1.36*follows_two +0.533*is_note -0.494*is_fact +0.0571*asks +0.96*on_the_day -0.199*names_time -0.355*says_when +0.735*is_later -3.65*kinship +0.413*taste -1.36*change -0.679*subject)
        -1.251*max(0, unit6 -3.38*similarity +0.154*nearness +0.214*coverage +0.427*keywords -0.638*rarest -0.442*phrase -0.0561*place +0.382*length +0.372*precedes -0.553*follows_two -0.932*precedes_two -0.309*thread -0.919*is_note -0.585*is_fact +0.889*is_reply +0.0446*is_later_part +0.704*asks -0.12*is_named -1.54*on_the_day +0.305*names_time +0.656*says_when -1.93*prior +0.224*is_later -1.1*taste -1.09*subject)
        -1.650*max(0, unit8 +1.12*similarity -0.417*nearness -1.03*coverage +0.806*keywords +0.405*rarest +0.149*precedes -0.414*follows_two -0.695*answers -1.73*thread +0.849*is_note +1.11*is_fact -0.1*is_reply -0.0061*is_later_part +0.693*asks +0.0421*is_named -1.3*on_the_day -0.475*names_time -0.124*says_when +0.0208*newer -0.107*is_later +0.291*kinship +0.17*taste +0.297*change +0.385*subject)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
