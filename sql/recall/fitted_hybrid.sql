-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -1.466 +2.37*best_similarity +0.382*crowd +1.12*best_both +0.734*known +0.114*best_rarity -0.321*size +0.13*words -1.1*names_speaker +0.176*is_question -0.76*is_unspaced -0.136*worded_so +0.292*needs_memory +0.325*wants_advice AS n0,
        0.201 +0.833*best_similarity -0.482*best_coverage +1.05*crowd +1.55*best_both -0.32*size +0.15*names_day -0.383*is_question +0.594*is_unspaced -2.29*wants_advice +1.8*in_project +0.349*can_change AS n1,
        3.918 +0.287*known +0.488*size -0.0987*words +0.776*names_speaker +0.778*names_day -1.08*is_question +0.525*is_unspaced -0.122*worded_so +0.201*needs_memory -1.96*wants_advice AS n2,
        -1.813 -1.81*crowd -0.169*best_rarity -0.331*names_speaker +0.533*names_day -0.301*is_question -0.81*wants_advice -2*in_project AS n3,
        3.558 -0.677*best_similarity -1.72*crowd -0.181*known +0.18*size -0.95*names_speaker -0.0638*needs_memory +0.387*wants_advice AS n4,
        0.743 +0.979*best_similarity -1.98*crowd +2.56*best_both +0.0865*best_rarity -0.285*size -0.346*names_speaker -0.416*names_day -0.308*worded_so +1.44*in_project AS n7,
        2.745 -0.669*best_coverage -0.72*crowd -0.97*best_both -0.507*words +0.453*names_speaker -0.42*names_day +0.685*is_unspaced +0.00205*worded_so +0.202*needs_memory -0.472*wants_advice +1.97*in_project +0.523*can_change AS n9,
        -4.365 -0.71*best_similarity +2.17*crowd -0.548*best_both +2.38*size -0.415*words -0.027*names_speaker -0.688*names_day -0.32*is_question +0.817*is_unspaced +0.48*worded_so -0.0403*needs_memory +1.08*wants_advice -1.23*in_project AS n10,
        0.068 -0.887*best_similarity +0.376*size -0.531*words +0.938*names_speaker -0.595*is_question +0.376*worded_so +0.535*needs_memory +0.846*wants_advice -0.572*can_change AS r0,
        -0.174 -1.8*best_similarity +1.46*best_both -0.587*names_day +0.636*is_question -1.25*wants_advice AS r1,
        3.445 +3.21*best_similarity +0.953*known -0.173*best_rarity -0.582*words +0.292*is_unspaced +0.439*worded_so +0.355*needs_memory +0.624*can_change AS r2,
        -6.821 -1.22*best_both +1.21*known +3.18*size -0.666*is_unspaced +0.628*can_change AS r3,
        exp(4.830 -2.33*best_similarity -0.265*crowd -1.09*best_both -0.764*known -0.111*best_rarity +0.322*size -0.148*words +1.1*names_speaker -0.386*names_day -0.174*is_question +0.588*is_unspaced +0.156*worded_so -0.313*needs_memory -0.305*wants_advice +0.878*in_project +0.374*can_change
        +1.435*max(0, -2.564 +2.89*best_similarity +0.00959*best_coverage -2.81*crowd +2.21*best_both -0.692*known +0.503*best_rarity -0.914*size +0.908*words -0.49*names_speaker +0.902*is_question -1.03*is_unspaced -0.255*worded_so -0.22*needs_memory +0.873*wants_advice -1.17*in_project -0.0306*can_change)
        +1.518*max(0, -0.477 +0.839*best_similarity -0.267*crowd +0.985*best_both +0.00868*best_rarity +0.551*size -1.29*names_speaker +0.482*is_question -0.138*is_unspaced -1.22*worded_so -0.922*needs_memory -0.0131*wants_advice -0.0459*in_project -0.157*can_change)) AS odds_of_nothing
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +6.12*similarity +1.12*nearness +3.79*coverage -0.275*length +1.36*thread -0.932*is_undated +0.428*is_later_part +0.984*is_named +1.8*kinship -1.07*change
        +1.133*max(0, r1 -0.935*nearness -1.4*keywords -0.421*place +0.389*length +2.18*follows_two -1.41*is_fact -1.01*is_undated +0.124*newer +0.609*is_later +2.05*change +1.21*subject)
        -1.337*max(0, r2 -0.147*keywords -0.508*chars -0.437*opens -0.224*age -4.62*follows -0.993*thread -0.421*is_note -1.09*is_fact +0.663*is_reply -1.95*asks -1.39*kinship -1.2*taste -0.98*change -1.31*subject)
        +1.693*max(0, r3 +0.498*similarity +0.942*rarest +0.535*place +0.754*opens +1.01*age -0.114*thread +1.02*is_note +0.428*is_undated +0.715*other_script -0.424*names_time +0.0879*newer +1.11*kinship +0.261*change) > 0 AS is_related,
        exp(n0 +3.32*similarity +0.73*nearness +3.28*coverage -0.205*place +0.162*length -0.288*age +0.359*answers +2.74*closes +2.14*thread -0.243*is_note +0.941*is_fact -0.562*is_undated -0.641*is_reply -1.47*is_work +1.74*is_work_named -1.33*is_later_part -0.375*asks +1.95*is_named +3.42*on_the_day +0.284*names_time +1.25*says_when +0.766*prior -0.0953*newer -0.595*kinship +0.778*taste -0.725*change
        -1.171*max(0, n1 -1.53*similarity -0.673*nearness -3.04*coverage -0.346*rarest +0.47*phrase +0.363*place +0.167*length -0.345*chars -0.772*opens -0.872*age -1.06*follows +0.592*precedes +0.577*precedes_two -1.48*closes +2.02*is_note -0.167*is_undated -0.935*other_script -0.325*is_work +1.18*on_the_day -0.0678*newer +0.345*is_later -1.39*taste +0.83*change +0.545*subject)
        -0.965*max(0, n2 -0.653*keywords -1.14*phrase -0.277*place -0.381*chars -0.306*opens -1.13*follows -0.813*precedes -0.649*follows_two -0.812*closes -0.56*thread +0.251*is_note -1.37*is_fact -0.408*is_undated -0.942*other_script -0.846*is_work_named -0.77*names_time +0.0496*newer -0.648*kinship +1.12*taste -0.806*change)
        +0.870*max(0, n3 +1.74*similarity +1.12*coverage -0.473*rarest +0.395*length +0.304*chars +0.311*opens -1.78*follows -0.806*answers -2.61*thread +0.677*is_note +0.753*is_fact +0.606*is_undated -0.472*is_later_part +1.01*on_the_day -0.693*names_time -0.651*says_when +0.211*newer +0.72*kinship -1.72*taste +0.866*change +0.239*subject)
        +1.162*max(0, n4 +1.63*similarity -0.644*nearness -3.26*coverage -0.57*phrase -0.224*place -0.0836*length -0.526*chars +0.538*opens +0.178*age -1.5*precedes -0.719*precedes_two -1.57*thread -0.994*is_note -1.15*other_script -0.532*is_named +0.179*newer +0.229*is_later +0.509*kinship +2.1*taste +1.02*change +0.565*subject)
        +1.001*max(0, n7 -1.18*nearness -2.25*coverage -0.379*keywords -0.256*chars -0.742*opens +0.182*age +0.361*follows +1.07*precedes +1.23*follows_two -1.43*precedes_two +1.77*answers +0.577*thread -0.869*is_note -0.521*other_script +0.403*is_reply -0.487*is_work_named +0.114*newer +0.691*is_later -0.986*taste +1.06*change)
        -1.000*max(0, n9 -3.86*similarity -0.164*nearness -1.3*coverage -0.604*rarest -1.92*phrase -0.974*follows -2.22*follows_two +0.84*closes -0.513*thread +0.433*is_fact -0.496*is_undated +0.384*is_reply +1.2*is_work -0.508*is_work_named -0.489*on_the_day +0.57*is_later -0.272*kinship -0.567*change -2.18*subject)
        -1.080*max(0, n10 -2.24*similarity +0.357*keywords -0.753*rarest -1.05*phrase +0.262*length +0.481*chars -0.706*opens +1.25*answers +1.25*closes +0.359*thread -1.94*is_fact -0.475*is_undated +0.847*is_reply -0.832*is_work_named +0.285*is_later_part +0.165*asks -1.47*is_named +0.957*on_the_day +0.584*names_time +0.763*says_when -1.06*prior +0.0332*newer +0.363*is_later -0.784*kinship -0.465*taste -0.553*change -0.733*subject)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
