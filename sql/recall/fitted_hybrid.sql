-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -3.480 +2.56*best_similarity +0.711*crowd +1.32*best_both +0.711*known +0.083*best_rarity -0.571*size -0.741*names_speaker +0.327*is_question -0.83*is_unspaced -0.162*worded_so +0.157*needs_memory -0.255*can_change AS n0,
        -3.108 +0.879*best_similarity +1.26*crowd +0.461*size -0.159*names_speaker -0.287*needs_memory +0.874*wants_advice AS n1,
        -1.205 +0.918*best_similarity -4.47*crowd -0.64*size -0.598*names_speaker +0.26*is_question -0.687*wants_advice -0.865*in_project AS n3,
        4.537 -1.55*crowd +0.688*best_both -0.235*known +0.42*size -1.35*names_speaker +0.317*is_unspaced +0.151*worded_so +1.37*wants_advice -0.736*in_project AS n4,
        -1.645 +0.211*best_rarity +0.91*size +0.0406*names_speaker +0.155*needs_memory +1.06*wants_advice -1.64*in_project AS n5,
        -4.977 +0.178*crowd +0.719*size -0.369*names_speaker -0.0998*worded_so -0.14*needs_memory +1.26*wants_advice -2.65*in_project AS n6,
        -1.310 +1.8*best_similarity -0.334*best_coverage -1.77*crowd +2.92*best_both -0.225*known +0.235*best_rarity -0.586*size +0.644*words +1.07*names_speaker +0.986*is_question -0.766*is_unspaced -0.142*worded_so -0.0974*wants_advice +0.7*in_project -0.518*can_change AS n8,
        -0.627 +0.721*best_coverage +0.555*crowd -0.316*best_rarity +1.28*size -0.311*words +1.28*names_speaker -0.57*is_question +1.78*is_unspaced +0.474*worded_so +0.482*wants_advice +1.22*in_project AS n9,
        3.891 +0.939*best_similarity -1.03*best_coverage -0.171*words +0.185*worded_so +0.269*needs_memory -1.92*wants_advice +1.46*in_project +0.57*can_change AS n10,
        -1.998 -2.42*best_similarity -0.771*best_coverage +2.79*crowd -1.61*best_both +0.19*best_rarity +2.12*size -0.444*words +1.44*names_speaker -0.736*is_question +0.284*needs_memory AS r0,
        0.346 -3.64*best_similarity -1.99*crowd +0.591*size +0.842*names_speaker -1.26*names_day +0.58*is_question -0.657*wants_advice AS r1,
        0.785 +2.01*best_similarity -1.32*names_day +0.589*is_unspaced -0.33*worded_so -0.159*needs_memory -1.72*wants_advice AS r2,
        -5.964 +2.53*best_similarity +2.01*best_both +0.544*size -0.634*names_day -0.24*needs_memory AS r3,
        exp(4.760 -2.52*best_similarity -0.0757*best_coverage -0.645*crowd -1.3*best_both -0.746*known -0.0679*best_rarity +0.573*size -0.129*words +0.741*names_speaker -0.322*is_question +0.666*is_unspaced +0.184*worded_so -0.174*needs_memory -0.249*in_project +0.277*can_change
        +1.101*max(0, -1.284 +1.64*best_similarity -1.65*crowd +0.99*best_both -0.582*known +0.361*best_rarity -0.666*size +0.583*words -0.639*names_speaker -0.169*names_day +0.814*is_question -0.316*is_unspaced -0.292*worded_so -0.391*needs_memory +0.888*wants_advice -1.28*in_project)
        +1.414*max(0, -0.606 +0.742*best_similarity -0.251*crowd +0.673*best_both +0.0794*known -0.0161*best_rarity +0.608*size +0.0507*words -1.06*names_speaker -0.104*names_day +0.287*is_question -0.113*is_unspaced -1.13*worded_so -0.857*needs_memory -0.432*wants_advice -0.038*in_project)) AS odds_of_nothing,
        1 + min(exp(0.959 -0.846*size -2.04*is_unspaced
        -1.671*max(0, 5.589 -0.842*best_similarity -2.98*crowd +0.157*best_rarity -0.733*size -1.07*words -2.43*names_speaker +1.44*is_unspaced -0.464*worded_so -1.82*wants_advice +2.78*in_project)
        -1.359*max(0, 1.186 -2.27*best_similarity -1.85*best_both +2.11*size -0.888*words -1.16*names_speaker +0.661*is_unspaced -0.352*needs_memory +1.53*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +5.49*similarity +1.05*nearness +3.98*coverage -0.284*length +1.57*thread +0.618*is_note -1.35*is_reply +0.714*is_later_part +1.37*is_named +2.02*kinship +1.04*taste -0.725*change
        +1.328*max(0, r1 -0.531*nearness -1.92*keywords -0.298*place +0.363*age +2.43*follows_two -1.29*is_fact -1.19*is_undated +1.22*asks +0.862*is_named +2.13*on_the_day +0.709*is_later +2.2*change +1.88*subject)
        -0.932*max(0, r2 -1.93*keywords -2.27*kinship)
        +1.532*max(0, r3 +0.443*similarity +0.513*length +0.423*chars +0.686*opens +4.12*follows +1.5*follows_two +0.339*thread -2.96*is_fact -1.06*is_undated +1.22*other_script +0.656*is_reply +0.121*says_when +0.345*newer +1.05*kinship +0.351*change) > 0 AS is_related,
        exp(n0 +3.79*similarity +1.05*nearness +2.3*coverage +0.819*rarest +0.091*length +0.326*chars -0.651*opens -0.149*age -0.316*precedes_two +0.835*answers +0.595*closes +1.7*thread +1.41*is_fact -0.932*is_undated +0.353*other_script -0.345*is_reply -0.525*is_work +1.67*is_work_named -1.17*is_later_part +2.07*is_named +3.5*on_the_day +0.476*names_time +0.843*says_when +1.08*prior -0.0838*newer +0.124*is_later -0.423*kinship -0.555*change
        -0.911*max(0, n1 -0.9*similarity -0.397*nearness -1.08*coverage -0.639*keywords +0.72*place -0.3*opens -0.661*age -0.834*follows +1.12*thread +1.85*is_note -1.27*is_undated -0.525*is_reply -0.374*asks -0.843*is_named +0.749*names_time -0.0539*newer +0.803*kinship +0.699*taste +1.04*change)
        +1.033*max(0, n3 +2.5*similarity -0.75*coverage -0.74*rarest -1.25*phrase +0.418*length +0.157*chars +0.81*precedes_two -1.01*answers -1.19*thread -0.724*is_fact +0.786*other_script -0.438*is_later_part -0.246*is_named +0.306*newer -0.309*is_later +0.985*kinship -1.4*taste +1.02*change)
        +1.119*max(0, n4 -1.11*nearness -4.2*coverage -0.215*keywords -0.225*length -0.645*chars +0.477*opens -0.325*precedes +0.732*follows_two +1.29*answers -1.42*is_note -1.54*other_script -0.215*is_reply -0.803*asks -0.453*is_named +0.12*newer +0.355*is_later +1.18*taste +0.598*change +0.767*subject)
        +0.695*max(0, n5 +2.18*coverage +0.639*keywords +1.37*phrase +0.959*opens -2.16*follows -1.97*follows_two -1.03*precedes_two +2.68*closes -1.87*thread +1.83*is_fact +0.565*is_undated -0.617*names_time +0.948*kinship +1.1*taste)
        -1.061*max(0, n6 -0.456*rarest +1.03*chars +0.181*age +0.638*answers -0.913*closes -0.943*is_note +0.388*is_reply +1.83*is_work -1.34*is_named +0.0707*newer +0.258*is_later -1.13*kinship -0.44*taste -0.904*change -0.407*subject)
        -1.287*max(0, n8 +2.15*similarity -0.493*nearness +0.312*keywords +0.789*rarest +0.753*phrase -0.674*length +0.18*chars -0.83*follows -0.984*follows_two -0.922*precedes_two -0.657*answers -2.09*closes -1.36*thread -0.397*is_note +1.18*is_fact +0.363*is_undated -1.95*other_script -0.364*is_reply +0.278*is_later_part -1.12*says_when -0.345*is_later)
        -1.019*max(0, n9 -1.84*similarity +0.558*keywords -0.744*rarest -1.43*phrase -0.232*place +0.134*length +0.189*chars -0.86*opens -0.507*follows_two -0.861*thread -0.244*is_note -1.52*is_fact -0.781*is_undated +0.312*is_reply -0.56*is_work_named +0.681*is_later_part +1.06*asks +1.03*says_when +0.27*is_later -0.672*change -0.277*subject)
        -1.076*max(0, n10 -2.71*similarity -1.97*coverage +0.253*place -0.467*chars -0.173*age -1.09*follows -1.86*follows_two -0.528*thread +0.261*is_note +0.315*is_fact -0.914*is_undated -1.04*is_work_named -0.555*is_later_part -1.41*asks -0.233*names_time +0.451*is_later -1.35*kinship -1.33*change -1.17*subject)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
