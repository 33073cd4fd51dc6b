-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -0.656 +0.381*best_coverage +0.939*best_both +1.26*known -0.287*words -0.329*names_speaker -0.352*is_question -0.877*is_unspaced +0.239*worded_so +0.19*needs_memory -0.564*wants_advice +0.214*in_project AS n0,
        -2.158 -0.391*known -0.438*best_rarity +1.01*size -0.723*words +0.209*names_day -1.16*is_question +1.36*is_unspaced +1.89*wants_advice +0.241*in_project AS n1,
        0.041 +0.26*best_coverage +0.455*best_both +0.704*known -1.37*size -0.365*words +0.59*names_speaker +0.349*is_question +0.796*wants_advice +2.06*in_project AS n2,
        -3.600 +0.498*best_coverage +0.941*best_both +0.61*known +1.12*size +0.602*names_day +0.699*wants_advice AS n3,
        -4.002 +0.408*known +0.0975*best_rarity +0.695*size +0.45*words +1.42*in_project AS n4,
        -2.270 +0.683*known +0.438*best_rarity -0.347*size +0.324*words +0.743*names_speaker -0.113*is_unspaced -0.232*worded_so -0.231*needs_memory -0.984*wants_advice AS n7,
        -2.860 +0.694*best_coverage +1.32*best_both +1.28*known +0.0618*best_rarity +0.86*size +0.725*words +0.264*names_day +0.427*is_unspaced -0.0965*worded_so -0.0965*needs_memory +0.93*wants_advice -0.503*in_project AS n8,
        5.920 -0.88*best_coverage -1.6*best_both -1.48*known -0.355*best_rarity -0.241*words -0.778*names_speaker +0.79*is_question +0.22*worded_so +0.219*needs_memory +1.16*wants_advice AS n9,
        4.686 +1.03*size -0.528*words +0.309*names_speaker +0.678*names_day -0.524*is_question +0.288*is_unspaced +0.183*worded_so +0.185*needs_memory -2.43*wants_advice AS n10,
        3.145 -1.52*best_coverage -2.66*best_both -1.33*known -0.486*size -0.576*words +1.32*names_speaker +0.63*names_day -0.097*is_unspaced +0.175*worded_so +0.207*needs_memory +0.827*wants_advice +0.575*in_project AS r0,
        -7.524 +1.33*best_coverage +2.47*best_both +0.446*known +0.244*best_rarity -0.574*names_day -0.369*wants_advice AS r2,
        -6.508 +0.542*known +3.55*size +0.192*words +0.302*names_speaker -0.399*names_day -0.201*is_question -0.458*is_unspaced AS r3,
        exp(4.365 -0.45*best_coverage -0.833*best_both -1.34*known +0.0983*best_rarity +0.223*words +0.325*names_speaker +0.358*is_question +0.561*is_unspaced -0.149*worded_so -0.283*needs_memory +0.656*wants_advice
        +0.746*max(0, 1.582 +0.429*known -0.265*best_rarity +0.464*size -1.06*words +0.24*names_speaker +0.303*is_question -0.567*is_unspaced -0.144*needs_memory +0.58*wants_advice +0.654*in_project)
        +1.149*max(0, 0.327 -0.425*best_coverage -0.847*best_both -0.138*known -0.104*best_rarity +0.772*size -0.548*words +1.8*names_speaker -0.783*is_question +0.68*is_unspaced +0.634*worded_so +0.647*needs_memory -2.03*wants_advice +0.653*in_project)
        +1.041*max(0, 0.629 +0.453*best_coverage +0.821*best_both -0.154*best_rarity +0.573*size -0.304*words -1.53*names_day +0.102*is_question +0.417*is_unspaced -0.925*worded_so -0.922*needs_memory +0.15*in_project)) AS odds_of_nothing,
        1 + min(exp(-1.121 +0.661*words -2.8*is_unspaced -1.16*in_project
        -1.444*max(0, 3.419 -0.911*best_coverage -1.7*best_both +1.58*size -1.83*words -1.7*names_speaker -0.298*is_question -0.202*worded_so -0.204*needs_memory +1.34*wants_advice +2.18*in_project)
        -1.388*max(0, 4.167 -0.791*known +0.621*best_rarity -0.99*size -0.946*words -0.609*is_question +1.32*is_unspaced -3.81*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +6.76*coverage +1.41*rarest +1.73*phrase -0.204*place -0.31*length -0.363*age +1.31*answers -0.626*is_undated +0.542*other_script -1.62*is_reply +0.812*is_later_part +1.18*is_named +1.51*on_the_day +0.67*says_when +0.0711*newer +0.849*is_later
        +1.314*max(0, r2 -0.573*coverage +0.541*place +0.503*length +0.637*chars -0.307*age +1.63*follows +1.2*follows_two +1.09*thread -1.13*is_fact -0.841*is_undated +0.227*is_reply +0.843*says_when +0.379*is_later)
        +1.822*max(0, r3 +0.983*coverage +0.49*keywords +0.539*rarest -0.554*phrase +0.37*place +0.498*length -0.0861*chars +0.76*opens +0.642*age -0.59*precedes_two +0.421*is_note +1.13*is_fact -0.201*is_undated -0.389*on_the_day -0.509*says_when +0.0276*newer) > 0 AS is_related,
        exp(n0 +3.79*coverage +1.12*keywords +0.502*rarest -0.433*place -0.126*length +0.357*chars -0.711*opens -0.439*age +0.435*answers +1.29*closes +0.766*thread +0.357*is_fact -0.515*is_undated +0.459*other_script -1.24*is_reply -1.41*is_work +0.962*is_work_named -1.25*is_later_part -0.89*asks +0.832*is_named +3.78*on_the_day +0.764*prior -0.0238*newer -0.0699*is_later
        -0.935*max(0, n1 +1.01*coverage -0.806*keywords -0.52*rarest -1.37*phrase -0.181*place +0.828*length +0.337*chars -0.362*opens +0.236*age -0.785*precedes +0.454*follows_two +1.7*answers +0.607*closes +0.228*thread -0.302*is_note -0.534*is_fact +0.805*is_reply -0.558*is_work_named +0.531*is_later_part +0.37*asks -0.694*is_named +0.944*on_the_day +0.615*names_time +0.908*says_when -1.55*prior +0.043*newer)
        +1.009*max(0, n2 -1.69*coverage -0.794*keywords -0.338*phrase -0.823*opens -0.317*age +0.552*follows -0.566*precedes +1.12*follows_two +0.339*precedes_two +1.26*answers +2.04*thread -0.128*is_note -0.573*is_fact +0.66*other_script +1.04*is_reply +1.18*is_work_named -1.86*asks +0.593*is_named -0.0909*newer +0.481*is_later)
        +0.646*max(0, n3 +1.62*coverage +1.18*keywords +0.487*age -0.781*follows -1.41*follows_two +1.51*closes +0.934*is_fact +0.421*is_undated -1.16*is_reply +0.545*is_named -0.389*names_time)
        +0.636*max(0, n4 +0.486*keywords -0.947*phrase +0.191*place +0.801*opens +0.256*age +0.223*precedes -1.53*precedes_two +0.55*thread -0.223*is_note +0.42*is_reply +0.331*is_named -0.00585*newer)
        +0.935*max(0, n7 -1.08*coverage -0.716*rarest +0.244*chars +0.572*opens -0.115*age +0.791*precedes +0.755*follows_two +0.783*closes -1.36*is_note -1.1*other_script +0.841*is_reply -0.784*is_work -0.476*is_work_named +0.554*asks +0.84*is_named +0.769*on_the_day +0.771*names_time +1.26*says_when +1.51*prior +0.0468*newer)
        +0.966*max(0, n8 -1.52*coverage +0.939*keywords +0.28*place -0.344*length -0.294*chars +0.556*age -0.205*precedes +0.33*follows_two +0.418*closes +0.768*thread -1.27*is_note +1.01*is_fact +0.632*is_undated -0.986*other_script -0.456*is_reply +0.921*asks +0.169*is_named -1.37*on_the_day -0.354*names_time +1.29*says_when +0.65*prior)
        +1.061*max(0, n9 -1.28*coverage -1.43*keywords +0.56*rarest -0.194*place +0.0961*length -0.409*chars +1.61*opens -0.587*follows_two -1.35*thread -1.24*is_fact +0.541*other_script -0.752*is_reply -0.549*is_work -0.378*is_later_part -0.452*asks -0.0447*is_named +0.536*on_the_day -0.55*names_time -1.18*says_when -0.473*prior +0.161*newer)
        -1.008*max(0, n10 -1.46*rarest -2.35*phrase -0.417*length -0.398*chars +0.199*opens -0.318*age -0.733*follows -0.194*precedes -1.88*answers +1.31*closes +0.438*thread +0.931*is_note -1.04*is_fact -0.636*is_undated -0.839*other_script +0.347*is_later_part +0.336*asks -1.35*names_time -0.802*says_when +0.0142*newer)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
