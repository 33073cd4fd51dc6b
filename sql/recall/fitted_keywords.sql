-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT 0.460 +1.62*known +0.122*best_rarity -0.271*words -0.37*names_speaker +0.268*names_day +0.167*is_question -1.4*is_unspaced +0.465*worded_so +0.415*needs_memory -0.346*wants_advice AS unit0,
        0.040 -0.0495*best_rarity -0.351*is_question AS unit3,
        -0.568 +0.425*best_coverage +0.383*best_both +0.171*known +0.128*best_rarity -2.84*size +1.17*names_speaker +0.774*is_question AS unit5,
        0.629 +0.315*best_coverage +0.493*best_rarity -0.451*size -0.148*names_speaker +0.626*is_question +1.39*is_unspaced +0.0257*worded_so +0.0249*needs_memory +2*wants_advice AS unit8,
        exp(5.036 -2.18*known -0.132*best_rarity +0.344*words +0.166*names_speaker -0.262*names_day -0.0434*is_question +1.27*is_unspaced -0.474*worded_so -0.364*needs_memory +0.344*wants_advice
        +1.103*max(0, -0.493 -0.402*known -0.153*best_rarity +0.514*size -0.104*words +1.32*names_speaker -0.188*is_question +0.314*is_unspaced +0.719*worded_so +0.719*needs_memory -2.03*wants_advice)
        +1.348*max(0, 1.821 +0.679*known -1.11*best_rarity +1.74*size -1.13*words +0.838*names_speaker -0.671*names_day -0.593*is_question -0.109*worded_so -0.105*needs_memory)) AS odds_of_nothing
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        exp(unit0 +3.48*coverage +1.57*keywords +0.677*rarest +1.05*phrase -0.258*place -0.184*length +0.139*follows +0.377*precedes -0.529*follows_two -1.12*answers +0.0872*thread -0.6*is_note +1.23*is_fact -2.1*is_reply -1.6*is_later_part +0.632*is_named +2.87*on_the_day -0.395*names_time +1.08*says_when +2.29*prior +0.0121*newer -0.176*is_later
        +0.383*max(0, unit3 +1.29*coverage +0.961*keywords +0.729*rarest -0.376*follows -0.339*follows_two -0.867*answers -0.247*thread -0.778*is_fact -0.819*is_reply -0.356*is_later_part +0.455*on_the_day -0.365*names_time +0.727*says_when +0.0165*newer)
        +1.346*max(0, unit5 -0.844*coverage -0.715*keywords -0.356*rarest -0.408*phrase +0.11*length +0.247*follows +0.00761*precedes +1.23*follows_two +0.614*precedes_two +1.24*answers +2.45*thread -0.208*is_note -0.709*is_fact +0.786*is_reply +0.0306*is_later_part -1.37*asks +1.45*is_named +0.852*on_the_day +0.754*names_time -0.123*newer +0.363*is_later)
        +1.230*max(0, unit8 -1.55*coverage +0.246*rarest -0.625*phrase -0.102*place -0.227*length +0.503*precedes +0.561*follows_two -1.06*precedes_two +1.56*answers -0.815*thread -1.44*is_note -1.31*is_fact -1.24*is_reply -0.604*is_later_part -0.54*asks -0.602*on_the_day -0.238*names_time -0.664*says_when +0.37*prior +0.163*newer)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
