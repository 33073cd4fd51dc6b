-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -2.937 +1.09*known +0.22*best_rarity -0.403*size +0.176*words -0.279*names_speaker +0.583*names_day -1.28*is_unspaced +0.52*worded_so +0.47*needs_memory -0.535*wants_advice AS n0,
        -2.909 -0.194*best_rarity +1.28*size -0.359*names_speaker -1.37*is_question +0.759*is_unspaced +1.84*wants_advice -2.67*in_project AS n1,
        5.178 -1.09*best_coverage -1.98*best_both -1.65*known -0.78*best_rarity +0.334*size -0.401*words -0.651*names_speaker +0.501*is_question -0.368*is_unspaced +0.309*worded_so +0.308*needs_memory +1.59*wants_advice -1.15*in_project AS n2,
        2.103 -0.383*best_coverage -0.665*best_both -0.715*known -0.758*names_speaker +0.179*worded_so +0.178*needs_memory AS n3,
        1.478 -0.669*best_coverage -1.32*best_both -0.837*known -0.464*best_rarity +1.27*size -1.37*words +0.702*names_speaker +0.919*names_day -0.75*is_question -0.458*is_unspaced +0.0133*worded_so +0.0298*needs_memory AS n4,
        5.005 +0.931*known +0.292*best_rarity +0.561*size +0.673*names_speaker +0.476*names_day -0.237*is_question +0.219*worded_so +0.219*needs_memory -2.04*wants_advice AS n5,
        -0.510 +0.815*best_coverage +1.51*best_both +0.52*known +0.345*best_rarity -0.551*size +0.143*words +0.544*names_day +0.555*is_question +0.429*is_unspaced +1.16*wants_advice +1.56*in_project AS n8,
        -3.376 +0.97*known +1.13*size +0.739*names_day +0.871*wants_advice AS n9,
        -1.383 +0.359*best_coverage +0.673*best_both +0.775*known +0.301*best_rarity +1.71*size +0.26*words +0.62*names_day -0.235*is_question +0.943*is_unspaced +0.211*worded_so +0.211*needs_memory +1.04*wants_advice -0.472*in_project AS n10,
        0.740 -1.09*best_coverage -1.9*best_both -1.02*known +0.223*best_rarity -0.354*words +1.2*names_speaker -0.454*is_unspaced +1.54*wants_advice AS r0,
        0.058 -0.733*best_coverage -1.24*best_both -0.738*known -0.55*best_rarity +0.359*words -1.22*wants_advice AS r1,
        -6.193 +0.418*known +3.88*size +0.491*names_speaker -0.326*names_day -0.49*is_unspaced AS r2,
        -9.055 +0.917*best_coverage +1.68*best_both +0.865*known +0.193*best_rarity -0.768*names_day AS r3,
        exp(4.734 -0.416*best_coverage -0.517*best_both -1.26*known -0.091*best_rarity +0.433*size -0.276*words +0.282*names_speaker -0.247*names_day +0.0758*is_question +0.971*is_unspaced -0.442*worded_so -0.592*needs_memory +0.586*wants_advice +1.1*in_project -0.0146*in_other_words
        +1.174*max(0, -0.133 -0.409*best_coverage -0.816*best_both -0.436*known -0.0212*best_rarity -0.132*size +0.00463*words +0.831*names_speaker +0.924*names_day -0.248*is_question +0.0894*is_unspaced +1.17*worded_so +1.17*needs_memory -1.18*wants_advice -0.171*in_project -0.00406*in_other_words)
        +1.000*max(0, -1.075 +0.756*best_coverage +1.38*best_both -0.255*known +0.407*best_rarity -1.34*size +0.355*words -0.605*names_speaker -0.183*names_day +1.28*is_question -0.613*is_unspaced -0.0574*worded_so -0.0575*needs_memory +1.65*wants_advice -0.122*in_project)) AS odds_of_nothing,
        1 + min(exp(-2.164 +0.26*known +1.08*words -0.352*is_question -2.54*is_unspaced
        -1.726*max(0, 4.966 -2.1*best_both -0.688*known +0.786*best_rarity -0.647*size -1.39*words -1.01*is_question +2.02*is_unspaced -3.64*wants_advice +2.37*in_project)
        -1.406*max(0, 0.047 -0.96*best_coverage -1.82*best_both +0.203*known +2.52*size -1.37*words -0.805*names_speaker +2*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +5.4*coverage +0.574*keywords +1.5*rarest +1.55*phrase -0.378*length +0.962*opens -0.532*age +0.831*thread -0.8*is_undated -1.78*is_reply +0.645*is_later_part +1.12*is_named +1.14*on_the_day +0.111*newer +1.13*is_later
        +1.020*max(0, r1 -0.923*keywords -0.262*place +0.787*length -1.37*thread -0.159*names_time)
        +1.822*max(0, r2 +0.882*coverage +0.411*keywords +0.724*rarest -0.35*phrase +0.337*place +0.441*length -0.139*chars +0.892*opens +0.707*age -0.816*precedes_two +0.493*is_note +1.16*is_fact -0.251*is_undated -0.111*on_the_day)
        +1.234*max(0, r3 +0.651*place +0.775*length +0.631*chars +0.533*opens +1.73*follows +1.12*follows_two -0.439*precedes_two +0.332*thread +0.854*other_script +1.44*is_reply +0.522*names_time +1.57*says_when) > 0 AS is_related,
        exp(n0 +2.49*coverage +0.625*keywords +0.275*rarest +0.813*phrase -0.193*place -0.0629*length +0.479*chars -0.364*age +0.577*follows +0.767*follows_two +0.549*precedes_two +1.72*closes +1.23*thread -0.335*is_note -0.993*is_undated +0.367*other_script -0.822*is_reply -0.958*is_work +0.77*is_work_named -1.38*is_later_part +0.267*asks +1.46*is_named +3.09*on_the_day +0.214*names_time +0.539*says_when +1.35*prior -0.0604*newer
        -0.761*max(0, n1 -1.78*coverage -0.496*keywords -0.648*phrase +0.743*length +0.0217*chars -0.488*opens +0.913*follows_two +0.939*precedes_two +1.85*answers +0.309*thread +0.563*is_note -0.618*is_undated +0.65*other_script +0.408*is_reply -0.737*is_named +0.632*names_time +0.698*says_when -0.806*prior)
        +1.080*max(0, n2 -1.28*keywords +0.463*rarest -0.13*place -0.298*chars +0.465*opens -1.14*precedes -0.206*precedes_two -0.769*thread -1.11*is_fact +0.36*is_undated +1.05*other_script -0.547*is_reply -0.727*asks +0.822*on_the_day -0.544*names_time -0.644*says_when -1.09*prior -0.32*is_later)
        +0.599*max(0, n3 +1.18*rarest -0.911*phrase -0.307*place +0.6*opens -0.862*answers -1.32*thread +0.637*is_note -0.694*is_reply -0.498*is_named -0.494*names_time -1.06*says_when +0.181*newer)
        -1.163*max(0, n4 +0.603*coverage -0.942*rarest -2.72*phrase -0.0751*place +0.378*length +0.324*chars -0.321*opens +0.306*age -0.78*precedes -0.726*answers +0.841*closes -0.474*is_note -0.39*is_fact -2.62*other_script +1.07*is_work -0.561*is_work_named +0.845*is_later_part +0.771*asks -0.958*is_named -0.752*names_time -1.43*prior +0.0451*newer)
        -0.998*max(0, n5 -0.482*coverage -0.39*keywords -0.588*rarest -0.179*phrase +0.0731*place -0.719*length -0.749*chars +0.423*opens -0.25*age -1.37*follows -1.46*answers +0.754*is_note -1.33*is_fact -0.647*other_script +0.589*is_reply +0.3*is_named -1.01*names_time -0.708*says_when -0.322*is_later)
        +0.947*max(0, n8 -2.21*coverage -0.953*keywords -0.706*phrase -0.146*length -0.327*chars +1.28*opens +0.565*follows +0.378*precedes +1.08*follows_two -0.3*precedes_two +1.03*answers +0.763*thread -0.561*is_note -0.00597*is_undated -0.874*other_script +1.91*is_reply +1*is_work +1.4*is_work_named +0.491*is_later_part -1.62*asks +0.552*is_named +0.752*is_later)
        +0.623*max(0, n9 +1.25*coverage +1.32*keywords +0.382*age -0.872*follows +0.587*precedes -1.58*follows_two +1.82*closes +0.711*is_fact -1.16*is_reply +1.46*on_the_day -0.577*names_time)
        +1.126*max(0, n10 +0.258*keywords -0.474*phrase -0.395*length -0.387*chars +0.462*age -1*follows +0.907*answers -1.16*closes +0.141*thread -1.72*is_note +1.48*is_fact +1.59*is_undated -0.619*other_script -1.3*is_reply -0.611*is_later_part +0.321*is_named -1.71*on_the_day -0.302*names_time +1.02*says_when +1.96*prior +0.14*is_later)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
