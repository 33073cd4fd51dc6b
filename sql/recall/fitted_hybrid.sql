-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -4.415 +0.355*best_coverage +1.09*known +0.651*size -0.591*names_speaker +0.635*names_day -0.649*is_question +0.214*worded_so +0.539*needs_memory +1.18*in_other_words AS n0,
        0.913 -1.16*best_similarity +0.251*best_rarity +1.07*size -0.886*names_speaker +0.151*worded_so +1.65*wants_advice -0.554*in_project +0.372*can_change -1.7*in_other_words AS n2,
        -0.323 -2.38*crowd +0.409*best_both -0.51*known -0.868*names_speaker -0.538*names_day -0.194*is_question +0.256*asks_when -0.16*worded_so -0.564*wants_advice -1.08*in_project AS n3,
        1.965 +1.5*best_similarity -0.566*best_coverage -3.61*crowd +1.15*best_both -0.0523*known -0.299*best_rarity +0.0118*names_speaker -0.864*names_day +0.475*is_question -0.567*asks_when +1.75*in_other_words AS n4,
        0.248 +1.96*best_similarity -0.0128*best_rarity -0.845*names_day +0.81*is_question +0.758*is_unspaced +0.228*worded_so +0.311*needs_memory +1.48*in_project AS n5,
        -5.295 +0.299*crowd -1.5*best_both -0.139*best_rarity +1.48*size -0.731*words -0.29*needs_memory +0.493*wants_advice -1.9*in_project AS n6,
        4.750 -2.26*best_similarity +1.2*crowd -1.6*best_both -0.299*best_rarity +1.72*size -0.614*words +1.24*names_speaker +1.04*names_day -1.53*is_question +0.792*is_unspaced +0.402*worded_so +0.246*needs_memory +0.389*in_project -1.54*in_other_words AS n7,
        -2.547 -0.93*best_similarity -0.191*best_both +0.562*known +1.44*size -0.93*names_speaker -1.03*names_day -0.816*is_question +0.65*is_unspaced -0.374*needs_memory +1.06*wants_advice -2.82*in_project AS n8,
        0.303 -0.815*best_similarity -1*wants_advice -1.87*in_project AS n9,
        0.977 -0.409*best_coverage -0.754*known -0.334*is_question +0.301*worded_so -2.83*wants_advice +1.76*in_project +0.877*in_other_words AS n10,
        1.112 -3.62*best_both +1.17*size -0.546*words +0.665*names_speaker +0.369*worded_so +0.543*needs_memory AS r0,
        -1.637 -0.612*words +1.68*names_day +0.735*worded_so AS r1,
        -7.136 +1.86*best_similarity +0.806*best_coverage +3.39*crowd +1.07*best_both +0.7*known -0.232*best_rarity +1.1*size +0.971*names_speaker -0.364*is_question -0.253*needs_memory AS r2,
        0.720 +1.59*best_both -0.599*words -1.89*names_day +0.751*is_question -1.73*wants_advice AS r3,
        4.794 +2.31*best_similarity +1.24*best_coverage +1.41*best_both -0.35*best_rarity -0.35*size -0.638*names_speaker +0.859*is_unspaced +0.358*worded_so +0.228*needs_memory +5.01*in_other_words AS r4,
        exp(4.195 +0.0711*best_similarity -0.363*best_coverage -0.433*crowd +0.721*best_both -1.16*known +0.186*best_rarity -0.672*size +0.182*words +0.594*names_speaker -0.512*names_day +0.64*is_question +0.52*asks_when +0.823*is_unspaced -0.237*worded_so -0.523*needs_memory -0.11*wants_advice +1.23*in_project +0.523*can_change -1.34*in_other_words) AS odds_of_nothing,
        1 + min(exp(-0.063 -1.72*is_unspaced
        -1.635*max(0, 4.914 -1.22*best_similarity -3.63*crowd +0.197*best_rarity -0.347*size -1.1*words -2.61*names_speaker +1.62*is_unspaced -0.442*worded_so -2.08*wants_advice +2.86*in_project +0.866*can_change)
        -1.459*max(0, 0.330 -2.38*best_both -0.234*best_rarity +2.38*size -1.02*words -1.07*names_speaker +1.05*is_unspaced -0.393*needs_memory +1.74*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +4.41*similarity +2.55*coverage -0.39*length -0.342*chars +1.17*thread +0.791*is_named +1.13*is_later +1.75*kinship +1.33*subject
        -0.986*max(0, r1 +0.42*place -1.43*opens +1.12*change +1.26*subject)
        +1.482*max(0, r2 +0.948*similarity -0.332*phrase +0.625*length +0.419*chars +0.425*age +0.627*is_note +0.761*other_script +1.47*is_reply +1.04*is_named +0.417*newer +1.2*kinship -2.07*taste +0.846*change)
        -1.026*max(0, r3 -3*similarity -2.33*opens +1.71*is_fact +1.62*is_undated -1.11*kinship +0.466*change)
        -1.464*max(0, r4 -1.27*phrase +0.212*place -0.371*length -0.673*chars -0.363*age -5.77*follows +1.06*precedes -2.2*follows_two -1.3*thread -0.287*is_note -2.37*is_fact -0.0403*is_undated -2.5*asks -0.528*is_named +0.524*names_time -2.72*kinship -2.91*taste -1.62*change -1.07*subject) > 0 AS is_related,
        exp(n0 +1.11*similarity +1.22*nearness +2.36*coverage +1.17*keywords +0.493*length +0.731*follows_two +2.48*answers +2.98*closes +2.41*thread +0.484*is_fact -0.451*is_undated +0.656*other_script +1.45*is_work_named -1.12*is_later_part -0.357*asks +1.69*is_named +3.72*on_the_day +1.28*says_when -0.0578*newer +0.183*is_later -0.594*change
        +1.093*max(0, n2 -1.83*coverage +1.02*keywords +0.16*place -0.362*length -0.406*chars +0.845*opens -1.7*follows -1.57*follows_two -1.31*precedes_two -0.818*answers -1.71*thread -0.873*is_note +0.207*is_fact -0.362*other_script -0.728*is_named -0.172*names_time +0.0604*newer +0.558*kinship +2.58*taste +0.226*subject)
        +1.554*max(0, n3 -1.01*nearness -1.87*coverage -0.294*keywords +0.302*length -0.264*chars +0.218*age +1.67*follows_two -0.705*precedes_two +0.168*answers -0.716*thread -1.28*is_note -0.79*other_script +0.705*is_reply -0.593*is_named +0.703*on_the_day +0.378*newer +0.248*is_later +0.908*kinship -1.08*taste +1.78*change +0.671*subject)
        +0.831*max(0, n4 +2.34*similarity -3.4*coverage -1.78*keywords -1.05*rarest -0.504*place -0.0287*age +0.115*precedes)
        -1.054*max(0, n5 -2.08*similarity -0.854*nearness -1.91*coverage -0.667*opens -2.21*follows -1.03*follows_two -1.23*precedes_two -0.583*thread -0.821*is_fact +0.949*other_script -0.643*is_later_part +0.904*asks -0.82*change -0.716*subject)
        -1.296*max(0, n6 +1.19*chars -0.588*opens +1.51*answers -1.81*is_note -0.59*is_fact -0.245*other_script +0.855*is_reply +1.61*is_work +0.489*is_later_part -1.29*is_named +0.0612*newer)
        -1.133*max(0, n7 -1.9*similarity +0.617*nearness -0.484*rarest -1.55*phrase -0.32*place -0.335*chars +0.179*age +1.13*closes -0.8*thread +0.0904*is_note -1.1*is_fact -0.885*is_undated +0.554*is_reply +0.252*is_later_part +1.16*asks -0.466*names_time -0.212*change -0.699*subject)
        -1.030*max(0, n8 -3.02*similarity -1.4*coverage +0.418*place +0.408*length -0.185*chars +0.746*opens +1.03*follows_two +1.85*thread +1.47*is_note -1.32*is_fact +0.855*is_work_named -0.885*is_named +1.33*on_the_day +0.701*names_time +0.923*says_when)
        +0.591*max(0, n9 +0.371*length -1.28*follows -0.756*thread -0.951*is_reply +1.16*asks -1.13*taste +0.764*change)
        -0.955*max(0, n10 -1.81*similarity -1.54*coverage +0.287*place +0.234*length -0.182*chars -0.207*age -1.63*follows_two +0.959*is_note +0.755*is_fact -0.6*is_undated -1.22*other_script -1.44*is_work_named -1.44*asks +0.769*is_later -1.09*kinship +0.522*taste)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
