-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -1.737 +1.33*best_similarity +0.572*best_coverage +1.18*best_both +0.737*known +0.39*names_day -0.579*is_unspaced +0.288*needs_memory -0.73*wants_advice +1.3*in_other_words AS n0,
        3.043 -0.169*best_rarity -0.326*words +1.7*names_day -0.764*is_question +0.179*needs_memory -2.26*wants_advice +1.52*only_tells -1.16*in_other_words AS n1,
        3.557 +0.927*best_similarity +0.241*best_coverage -1.24*crowd +0.405*names_speaker -0.61*names_day +0.311*needs_memory -1.19*wants_advice +1.14*in_project +1.5*in_other_words AS n3,
        2.655 -1.42*best_similarity -2.16*crowd +0.0684*best_rarity +0.42*size -1.2*names_speaker -0.000488*worded_so -0.726*only_tells -0.907*in_project AS n4,
        -2.291 -0.623*best_similarity +1.32*crowd -2.07*best_both -0.132*best_rarity +0.495*size +0.843*names_day -0.446*is_unspaced +0.181*worded_so -1.86*in_project AS n5,
        -0.443 +0.333*best_similarity -1.41*crowd +2.37*best_both -0.876*known +0.172*best_rarity -0.953*size +0.264*words +1.29*names_speaker +1.53*is_question -0.685*is_unspaced -0.226*worded_so -1.09*wants_advice +0.356*in_project -1.12*in_other_words AS n6,
        -5.707 +0.292*best_coverage +0.489*crowd -0.705*best_both -0.161*best_rarity +1.69*size -0.109*words +0.407*asks_when +0.897*is_unspaced +0.181*worded_so -0.115*needs_memory +0.74*wants_advice -0.131*only_tells -1.15*in_project AS n9,
        0.200 +0.953*best_similarity -0.365*best_coverage +1.26*crowd +1.22*best_both -0.274*known -0.243*size +0.512*is_unspaced -2.98*wants_advice +0.603*only_tells +1.22*in_project +0.312*can_change AS n10,
        -2.721 -0.00839*best_coverage +2.21*crowd +1.78*size +0.604*names_speaker -0.794*is_question +0.32*worded_so +0.279*needs_memory +1.61*wants_advice -1.38*only_tells AS r0,
        -0.932 -1.85*best_similarity +0.634*size +1.41*names_speaker -0.878*names_day +0.822*is_question -1.02*wants_advice -1.01*only_tells -3.54*in_other_words AS r2,
        3.751 +1.41*best_similarity +1.51*best_coverage -2.08*crowd +1.41*best_both -0.986*size +0.605*is_unspaced -0.445*worded_so -1.48*wants_advice +2.96*in_other_words AS r3,
        4.175 +1.31*best_coverage -0.26*best_rarity +0.864*names_day +0.395*is_unspaced +0.742*worded_so +0.162*needs_memory +0.945*wants_advice -1.25*only_tells +2.34*in_other_words AS r4,
        exp(5.117 -1.31*best_similarity -0.59*best_coverage -1.19*best_both -0.746*known +0.637*is_unspaced -0.288*needs_memory +0.718*wants_advice -1.3*in_other_words
        +1.481*max(0, 0.013 +0.591*best_similarity +0.134*best_rarity +0.509*size -1.39*names_speaker -0.345*names_day +0.425*asks_when -0.181*is_unspaced -1.03*worded_so -0.91*needs_memory -0.154*wants_advice -1.56*only_tells)
        +1.370*max(0, 1.162 -2.19*best_similarity -0.304*best_coverage +2.21*crowd -1.92*best_both -0.631*best_rarity +1.33*size -0.461*words +1.08*names_speaker -0.791*is_question +0.4*is_unspaced +0.378*worded_so +0.183*needs_memory -1.08*wants_advice +1.11*only_tells +0.373*in_project +0.288*can_change -1.71*in_other_words)
        -0.723*max(0, 2.054 -0.488*best_coverage -2.92*crowd -0.344*known -0.209*best_rarity -0.368*words -0.87*names_speaker -0.603*names_day -0.825*asks_when +1.03*in_other_words)) AS odds_of_nothing,
        1 + min(exp(-1.188 -0.296*best_rarity -0.678*size +1.13*words -1.47*is_unspaced
        -1.601*max(0, 0.272 -2.85*crowd -0.996*best_both +2.38*size -0.591*words -1.66*names_speaker +1.19*is_unspaced -0.459*needs_memory +1.26*wants_advice)
        -1.356*max(0, 5.084 -3.3*crowd -0.462*known -0.992*size -0.53*words -2.12*names_speaker +1.45*is_unspaced -0.517*worded_so -2.42*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +5.4*similarity +1.27*nearness +4.65*coverage -0.999*is_undated +0.706*is_reply +0.502*is_named +0.608*is_later +2.2*kinship -0.854*change
        +1.155*max(0, r2 -1.34*nearness -0.276*keywords +0.703*opens +3.89*follows_two -0.63*thread -1.41*is_fact -0.8*is_undated +0.903*asks +1.42*is_named +1.02*is_later +2.02*change +1.6*subject)
        -1.294*max(0, r3 -1.67*similarity -0.375*chars -0.983*opens -3.54*follows -0.95*follows_two -1.53*thread -0.0965*newer -2.44*kinship -1.25*change -1.05*subject)
        -1.403*max(0, r4 +0.842*keywords +0.45*place -0.507*length -0.636*chars -0.682*opens -0.776*age -2.98*follows -1.22*thread -0.541*is_note -2.38*is_fact +0.694*other_script +1.07*is_reply -2.28*asks +0.605*names_time -0.0716*newer +0.369*is_later -2.15*kinship -2.19*taste -0.465*change) > 0 AS is_related,
        exp(n0 +3.62*similarity +0.626*nearness +2.56*coverage -0.223*place +0.131*length +0.658*follows +0.985*follows_two +1.86*answers +1.17*closes +1.04*thread -0.778*is_note +1.25*is_fact -0.151*is_reply +1.55*is_work_named -1.12*is_later_part -0.813*asks +1.5*is_named +2.67*on_the_day +1.42*prior +0.285*is_later +0.222*change +0.286*subject
        -1.125*max(0, n1 +1.2*similarity +0.872*nearness +0.999*coverage -1.35*keywords -0.141*place -0.271*length -0.379*chars +0.367*age -1.05*follows -1*precedes -0.611*closes -0.169*is_note -0.481*is_fact -0.613*other_script -1.15*is_work +0.203*is_later_part +0.0922*asks -0.465*names_time +0.0294*newer +1.41*taste)
        -1.048*max(0, n3 -1.74*similarity -0.718*keywords -0.866*phrase -0.125*length -0.387*chars -1.46*follows -1.55*follows_two -0.708*thread -0.46*is_work_named +0.653*is_later -2.24*kinship -1.1*change -1.14*subject)
        +1.227*max(0, n4 +1.5*similarity -0.327*nearness -3.7*coverage -0.112*place -0.277*length -0.373*chars +0.65*opens +0.225*age -1.55*precedes +0.949*follows_two -1.67*precedes_two -0.806*answers -1.4*thread -0.986*is_note +0.383*is_undated -1.64*other_script -0.666*is_named -0.0576*names_time +0.173*newer +0.309*is_later +0.513*kinship +1.94*taste +1.01*change +0.612*subject)
        +0.856*max(0, n5 +1.51*nearness +3.68*coverage +0.373*chars +0.2*opens -0.147*age -2.06*follows -1.82*follows_two +1.67*closes -0.942*thread +0.812*is_note +0.852*is_fact +0.503*other_script -1.02*is_reply +0.18*is_named -0.105*newer -0.676*is_later +1.86*taste -0.811*change)
        -1.233*max(0, n6 +2.28*similarity +0.786*keywords +0.394*rarest +0.304*phrase -0.494*length +0.31*chars -0.425*follows_two -1.58*closes -1.37*thread -0.572*is_note +1.01*is_fact +0.608*is_undated -1.51*other_script +0.783*is_work_named +0.209*is_later_part -0.608*asks -1.12*on_the_day -0.126*names_time -1.09*says_when -0.363*is_later +0.552*taste)
        -1.235*max(0, n9 -1.62*similarity +1.89*coverage -1.18*rarest -1.19*phrase +1.03*chars -0.493*opens +1.3*answers -0.293*thread -0.88*is_note -1.31*is_fact -0.542*is_undated -0.41*other_script +0.409*is_reply +1.24*is_work -0.723*is_work_named +0.313*is_later_part -1.32*is_named +0.362*names_time +0.0403*newer +0.17*taste -0.7*change)
        -1.010*max(0, n10 -1.59*similarity -0.657*nearness -2.2*coverage +0.36*place -0.219*chars -0.399*age -0.551*follows +1.72*is_note -0.229*is_undated -0.643*other_script -0.484*is_reply -0.666*is_work -0.564*asks -0.6*is_named +1.3*on_the_day -0.103*newer +0.34*is_later -0.225*kinship +1.33*taste +0.216*subject)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
