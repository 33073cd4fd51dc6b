-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -0.943 +0.56*best_coverage +1.31*best_both +1.62*known -0.534*names_speaker -0.177*is_question -1.41*is_unspaced +0.147*wants_advice AS n0,
        -3.753 +0.284*best_coverage +0.447*known -0.12*best_rarity +0.999*size -0.401*words +0.318*names_speaker +0.371*names_day -1*is_question +0.904*is_unspaced +2.08*wants_advice AS n1,
        5.342 +0.26*best_coverage +0.473*best_both +0.259*known +0.864*size -0.342*words +0.701*names_speaker +0.667*names_day -0.685*is_question +0.389*is_unspaced +0.257*worded_so +0.257*needs_memory -2.45*wants_advice AS n2,
        -3.834 -0.578*best_coverage -2.07*in_project AS n3,
        -0.947 +0.675*known +0.196*best_rarity +1.54*size -0.0172*words -0.722*names_speaker +0.81*names_day -0.504*is_question +1.34*is_unspaced +0.166*worded_so +0.166*needs_memory +0.746*wants_advice -0.81*in_project AS n4,
        -3.142 +0.406*best_coverage +0.769*best_both +0.933*known +0.332*best_rarity +0.216*size +0.784*words -0.416*is_unspaced -0.202*worded_so -0.201*needs_memory -0.853*wants_advice +0.904*in_project AS n7,
        -1.669 +0.427*best_coverage +0.793*best_both +0.679*known -0.0868*best_rarity -0.834*size +0.088*words +0.766*names_speaker +0.476*is_question +0.832*is_unspaced -0.306*worded_so -0.306*needs_memory +1.78*in_project AS n8,
        4.948 -0.973*best_coverage -1.79*best_both -1.33*known -0.335*best_rarity -0.77*names_speaker +0.589*is_question +0.218*worded_so +0.217*needs_memory +1.12*wants_advice AS n9,
        0.087 -0.301*best_coverage -0.576*best_both -0.596*known -0.757*best_rarity +1.1*size -0.741*words -0.858*is_question +0.471*is_unspaced +0.552*wants_advice +0.0693*in_project AS n10,
        2.753 -1.78*best_coverage -3.17*best_both -1.66*known -0.549*words +1.39*names_speaker -0.145*is_question +0.167*worded_so +0.203*needs_memory +0.512*wants_advice +0.696*in_project AS r0,
        0.696 +0.633*best_rarity -0.516*words +0.706*wants_advice AS r1,
        -7.104 +1.33*best_coverage +2.47*best_both +0.439*known +0.24*best_rarity -0.52*names_day -0.578*wants_advice AS r2,
        -6.441 +0.66*known +3.46*size +0.171*words -0.245*names_day -0.16*is_question -0.468*is_unspaced AS r3,
        exp(5.033 -0.64*best_coverage -1.19*best_both -1.69*known +0.02*best_rarity -0.0085*size +0.531*names_speaker +0.187*is_question +1.1*is_unspaced +0.00231*needs_memory -0.0505*wants_advice
        +0.722*max(0, 0.846 -0.0883*best_both +0.582*known -0.265*best_rarity +0.709*size -0.891*words +0.323*names_speaker +0.00924*is_question -0.435*is_unspaced -0.709*wants_advice +0.665*in_project)
        -0.679*max(0, 2.873 -0.697*known -0.201*best_rarity -0.815*size -0.621*words -0.686*names_speaker -0.0185*names_day -0.0256*is_question +0.674*is_unspaced +0.0873*worded_so +0.0872*needs_memory -0.305*in_project)
        +1.251*max(0, 0.473 +0.316*best_coverage +0.526*best_both +0.255*known +0.082*best_rarity +0.123*size -0.353*words -0.549*names_speaker -1.34*names_day +0.466*is_question +0.243*is_unspaced -1.15*worded_so -1.15*needs_memory +1.06*wants_advice +0.68*in_project)) AS odds_of_nothing
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +5.46*coverage +1.27*rarest +1.5*phrase -0.223*place -0.159*length -0.31*age +0.914*answers -0.638*is_undated +0.476*other_script -1.55*is_reply +0.89*is_later_part +1.23*is_named +1.69*on_the_day +0.0821*newer +0.891*is_later
        +0.733*max(0, r1 +2.6*coverage -0.549*length +0.866*thread -0.458*is_reply)
        +1.309*max(0, r2 -1.46*coverage +0.406*rarest +0.508*place +0.536*length +0.597*chars -0.312*age +1.54*follows -0.591*precedes +1.38*follows_two +0.492*answers +1.04*thread -1.04*is_fact -1.03*is_undated +0.216*is_reply +0.363*is_later)
        +1.737*max(0, r3 +0.681*coverage +0.536*keywords +0.549*rarest -0.391*phrase +0.376*place +0.448*length -0.0442*chars +0.787*opens +0.605*age -0.67*precedes_two +0.408*is_note +1.08*is_fact -0.26*is_undated -0.186*is_reply -0.0224*on_the_day -0.00107*says_when) > 0 AS is_related,
        exp(n0 +2.98*coverage +1.06*keywords +0.546*rarest -0.643*phrase -0.261*place -0.211*length +0.181*chars -0.477*opens -0.337*age +0.356*follows -0.465*precedes +0.168*follows_two +1.79*closes +1.25*thread -0.173*is_note +0.377*is_fact -0.589*is_undated +0.819*other_script -1.25*is_reply -1.39*is_work +1.62*is_work_named -1.51*is_later_part -0.5*asks +0.845*is_named +2.58*on_the_day +1.1*says_when +1.12*prior -0.0343*newer
        -0.744*max(0, n1 -0.844*keywords -0.434*rarest -1.25*phrase +0.705*length +0.409*chars -0.767*opens -0.711*follows -1.18*precedes -0.411*precedes_two -0.244*thread +0.233*is_note +0.967*other_script +0.702*on_the_day +0.752*names_time +0.568*says_when -0.559*prior)
        -0.999*max(0, n2 -1.34*coverage -0.769*keywords -0.682*rarest -1.08*phrase -0.397*length -0.591*chars +0.532*opens -0.364*age -1.5*follows -0.407*follows_two -2.02*answers +0.481*thread +0.684*is_note -1.21*is_fact -0.332*is_undated -0.843*other_script +0.277*is_reply +0.339*asks +0.408*on_the_day -1.39*names_time -0.841*says_when)
        +0.646*max(0, n3 +1.6*coverage -0.23*rarest +0.626*phrase +0.361*length +0.532*chars -0.594*follows -0.829*follows_two -1.1*answers -0.784*thread +0.944*is_note +0.521*other_script -0.441*is_reply -1.72*asks +2.44*on_the_day -0.487*names_time -1.29*says_when -0.361*is_later)
        +1.075*max(0, n4 -0.392*phrase -0.278*length -0.183*chars +0.262*age -1.03*follows -0.941*precedes_two -1.45*is_note +1.36*is_fact +1.35*is_undated -1*other_script -0.829*is_reply -0.0546*is_work -0.406*is_later_part -1.49*on_the_day +1.64*prior)
        +0.792*max(0, n7 +0.383*keywords -1.05*rarest +1.03*phrase +0.452*age -0.81*follows +0.965*precedes +0.786*closes +0.433*thread -0.702*is_note -0.267*is_undated -2.28*other_script +1.13*asks +0.578*is_named +0.709*on_the_day +1.67*says_when +0.0812*newer)
        +1.074*max(0, n8 -1.93*coverage -0.362*keywords -0.418*phrase +0.167*place +0.488*opens -0.164*age +0.484*follows +1.35*follows_two +1.44*answers +0.694*closes +1.44*thread -1*is_note -0.364*is_fact -0.795*other_script +1.39*is_reply +0.387*is_later_part -1.74*asks +1.17*is_named +0.409*names_time -0.0466*newer)
        +1.050*max(0, n9 -1.12*coverage -1.27*keywords +0.308*rarest -0.222*place +0.175*length -0.357*chars +1.83*opens +0.303*follows -1.46*thread -1.36*is_fact +0.29*other_script -0.452*is_reply -0.375*is_later_part -0.427*asks -0.206*is_named +0.909*on_the_day -0.869*names_time -0.707*says_when -0.596*prior +0.171*newer)
        -0.909*max(0, n10 +0.707*keywords -0.752*rarest -1.45*phrase +0.613*length +0.07*chars +0.247*age +0.598*follows +0.586*follows_two -0.0546*precedes_two +0.926*answers +1.98*closes +0.247*thread -0.48*is_note -1.22*other_script +0.729*is_reply -1.16*is_work_named +0.565*is_later_part +0.447*asks -0.374*is_named +1.41*says_when -1.46*prior +0.0934*newer)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
