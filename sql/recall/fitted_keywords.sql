-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -2.361 +1.09*known -0.523*names_speaker -0.326*is_question -0.497*asks_when -0.672*is_unspaced +0.168*needs_memory AS n0,
        -0.768 +0.813*known +0.449*size AS n1,
        3.659 -0.645*best_coverage -1.18*best_both -1.33*known -0.856*best_rarity +0.534*size -0.406*words -0.351*names_speaker +0.823*is_question -0.297*is_unspaced +0.244*worded_so +0.244*needs_memory +2.13*wants_advice -1.09*in_project AS n3,
        1.766 +0.792*best_coverage +1.5*best_both +0.19*best_rarity -0.569*names_speaker -0.753*asks_when +1.2*wants_advice +2.78*in_project AS n4,
        -6.219 -1.11*known -0.2*best_rarity +1.66*size -0.671*words +0.54*names_speaker +0.608*names_day -0.297*is_question +0.985*is_unspaced +0.0996*worded_so +0.0905*needs_memory +1.11*wants_advice -1.53*in_project AS n5,
        -2.921 -0.459*known +0.183*best_rarity +0.641*words +0.43*worded_so +0.43*needs_memory +1.06*wants_advice AS n6,
        4.926 -0.633*best_coverage -1.21*best_both -0.24*best_rarity +0.978*size -0.869*words +0.509*names_day -0.517*is_question -0.347*is_unspaced +0.237*worded_so +0.236*needs_memory -1.92*wants_advice +0.837*in_project AS n7,
        -1.622 -0.262*best_rarity +1.46*size -0.37*words -0.474*names_speaker -1.52*is_question +0.987*is_unspaced +1.26*wants_advice AS n8,
        0.568 +1.43*size -1.09*names_speaker -0.382*is_question -1.48*in_project AS n9,
        1.648 +0.491*best_coverage +0.869*best_both +0.291*known +0.325*best_rarity +0.703*size -0.392*words +1.18*names_speaker +0.78*names_day -0.401*is_question -1.18*wants_advice AS n10,
        3.327 -0.429*best_coverage -0.937*best_both -0.899*known +0.125*best_rarity +0.934*size -0.43*words +1.35*names_speaker -0.787*is_unspaced +0.179*worded_so +0.164*needs_memory AS r0,
        -0.556 -0.0355*names_day AS r1,
        -8.263 +1.03*best_coverage +2*best_both +1.17*known +0.0219*best_rarity +2.51*size -0.771*names_day -0.455*is_question -0.694*is_unspaced -0.73*wants_advice AS r2,
        5.379 +1.47*best_coverage +2.65*best_both +1.52*known -0.812*words -0.806*names_speaker +0.673*is_unspaced -2.03*wants_advice AS r3,
        -5.596 +1*best_coverage +1.86*best_both +0.198*known +0.236*best_rarity -0.746*size +0.313*is_unspaced AS r4,
        exp(4.678 -0.536*best_both -1.29*known -0.149*best_rarity -0.14*size -0.331*words +0.537*names_speaker +0.312*is_question +0.367*asks_when +0.75*is_unspaced -0.162*worded_so +0.306*wants_advice +0.405*in_project
        +1.221*max(0, 0.169 +0.221*known +0.0298*best_rarity +0.114*size -1.54*names_speaker -0.794*names_day +0.176*is_question -0.491*asks_when +0.16*is_unspaced -1.1*worded_so -1.1*needs_memory +1.63*wants_advice)
        -0.707*max(0, -3.249 +0.481*best_coverage +0.899*best_both +0.883*known +0.283*best_rarity +0.671*size +0.52*words +0.802*names_speaker +1.35*names_day +0.507*asks_when -0.62*is_unspaced)
        +0.943*max(0, 0.718 -0.696*best_coverage -1.31*best_both -0.595*best_rarity +1.4*size -0.343*words +0.859*names_speaker -0.426*names_day -0.943*is_question -0.0353*asks_when -0.102*worded_so -0.102*needs_memory +0.542*in_project)) AS odds_of_nothing,
        1 + min(exp(-1.045 +0.635*words -2.69*is_unspaced
        -1.521*max(0, 2.124 -1.06*best_coverage -2.07*best_both +2.26*size -1.87*words -1.12*names_speaker -0.17*is_question +0.976*is_unspaced +1.61*wants_advice +2.28*in_project)
        -1.538*max(0, 5.198 -1.37*best_both -0.655*known +0.682*best_rarity -1.1*size -1.25*words -0.735*is_question +1.42*is_unspaced -4.05*wants_advice +1.37*in_project)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +4.96*coverage +1.15*rarest +1.52*phrase -0.42*place -0.314*length -0.326*chars +1.23*opens -0.313*age +1.22*answers +0.4*is_note -0.511*is_undated -1.96*is_reply +0.604*is_later_part +1.4*is_named +1.49*on_the_day +1.19*says_when +1.07*is_later
        -0.318*max(0, r1)
        +1.630*max(0, r2 +1.4*keywords +0.657*rarest -0.537*phrase +1.01*place +0.516*length +0.108*chars +0.73*opens +0.351*age -0.958*precedes +0.508*follows_two -1.58*precedes_two +0.631*thread +0.192*is_note +0.954*is_fact -0.619*is_undated +0.923*other_script -0.182*is_later_part)
        -0.970*max(0, r3 -3.37*coverage -0.734*length -0.437*chars -0.757*is_named -1.12*says_when -0.692*is_later)
        +1.134*max(0, r4 +0.496*place +0.36*length +0.348*chars -0.386*age +2.23*follows +1.42*follows_two +1.04*thread -0.433*is_fact -0.725*is_undated +0.972*is_reply -0.109*newer -0.115*is_later) > 0 AS is_related,
        exp(n0 +1.77*coverage +0.608*keywords -0.37*place +0.611*chars -0.653*opens -0.205*age +0.453*precedes_two +0.273*answers +1.87*closes +1.61*thread -0.13*is_note +0.544*is_fact -0.718*is_undated -0.834*is_reply -0.749*is_work +0.913*is_work_named -1.12*is_later_part -0.829*asks +1.76*is_named +2.21*on_the_day +1.78*says_when +1.46*prior
        +0.344*max(0, n1)
        +1.122*max(0, n3 -1.19*coverage -1.25*keywords +0.732*rarest -0.159*place -0.191*chars +0.781*opens -0.266*age -0.48*follows_two -0.288*answers -0.574*thread +0.537*is_note -0.9*is_fact +1.37*other_script -0.399*is_reply -0.235*is_later_part -2.46*asks +0.835*on_the_day -0.783*names_time -1*prior -0.193*is_later)
        +0.791*max(0, n4 -2.31*coverage +0.647*rarest -1.09*phrase -0.305*length -0.42*chars +0.603*opens +0.198*age +1.66*follows_two -1.55*precedes_two +1.14*answers +1.34*closes +0.745*thread -0.97*is_note -0.911*other_script +0.63*is_reply +0.723*is_later)
        -1.350*max(0, n5 +1.14*coverage -1.32*phrase +0.321*length +0.935*chars -0.402*opens +0.357*age +0.585*follows -0.514*precedes +0.549*follows_two -0.298*precedes_two -1.55*is_note -1.03*is_undated +0.38*is_reply +2.3*is_work -0.874*is_work_named +0.223*is_later_part -0.8*is_named -0.551*on_the_day +0.341*names_time +0.894*says_when -2.44*prior +0.103*newer)
        -0.744*max(0, n6 -4.96*coverage +0.444*length -1.97*opens +0.49*thread +0.449*is_note +0.768*is_fact +0.518*is_work -0.529*is_later_part -0.405*asks -0.761*is_named +0.588*names_time)
        -1.012*max(0, n7 -0.456*rarest -1.65*phrase +0.0658*place -0.27*length -0.373*chars +0.612*opens -0.952*answers +2.33*closes +0.938*is_note -1.54*is_fact -2.74*other_script +0.392*is_reply -1.01*is_work_named +0.544*asks -0.277*is_named -1.02*names_time)
        -0.822*max(0, n8 -2.36*coverage -0.816*keywords +0.818*length -0.784*follows -0.115*precedes +0.719*precedes_two +0.958*answers +0.36*thread +0.434*is_note -0.543*is_fact -0.465*is_undated -0.629*is_reply -1.18*is_work +0.535*is_later_part -0.847*is_named +0.726*names_time -0.969*prior -0.184*is_later)
        +0.804*max(0, n9 +1.7*coverage -0.0408*length -0.271*chars +0.525*opens +0.553*age -1.01*follows -1.65*follows_two -0.98*thread +1.34*is_fact -0.724*other_script -1.36*is_reply -0.424*is_work_named -0.806*is_later_part +1.18*asks -0.452*is_named +1.42*on_the_day +0.0339*newer)
        -1.031*max(0, n10 -1.71*coverage -1.08*keywords -0.693*rarest -0.611*phrase -0.406*place -0.976*opens -2.42*follows -1.02*precedes -1.01*follows_two -0.64*precedes_two -0.383*answers -1.38*closes +0.248*is_note +0.742*is_fact -1.43*is_undated +0.903*is_reply +0.463*asks -0.869*names_time +0.292*is_later)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
