-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -3.732 +0.631*best_similarity +0.38*best_coverage +0.539*best_both +0.867*known -0.23*words -0.432*names_speaker -0.499*is_unspaced +0.209*needs_memory +1.03*in_other_words AS n0,
        0.849 -0.622*best_similarity -2.37*crowd +0.387*best_both -0.281*known +0.185*best_rarity -0.139*size -0.153*words -0.825*names_speaker -0.932*names_day +0.213*is_unspaced -0.171*worded_so -0.435*wants_advice -1.16*in_project AS n3,
        -2.231 -0.927*best_similarity +1.94*crowd -0.723*best_both +1.26*size -0.795*names_speaker +0.342*asks_when +0.132*worded_so -0.752*only_tells -0.78*in_project +0.562*can_change AS n4,
        1.694 -1.29*best_coverage -2.16*crowd -0.632*best_both -0.442*known -0.3*best_rarity -0.254*words +0.649*is_question +0.799*is_unspaced +0.216*worded_so +0.576*wants_advice +2.91*in_other_words AS n5,
        3.352 +0.424*best_similarity +0.814*best_coverage +1.55*best_both -0.947*names_speaker +0.818*wants_advice -0.585*only_tells -0.258*in_project AS n6,
        -1.202 -1.05*best_similarity +1.74*crowd -0.267*best_both +1.45*size -0.403*names_speaker -0.557*names_day -0.9*is_question +0.799*is_unspaced +0.269*worded_so -0.143*needs_memory +1.56*wants_advice -1.66*only_tells -1.56*in_project AS n7,
        -5.582 +1.07*best_similarity +0.185*best_rarity -0.459*size +0.385*words -0.764*names_speaker -0.553*names_day +0.883*is_question -0.0642*is_unspaced -0.158*needs_memory -1.34*in_project +0.63*can_change AS n8,
        1.707 +0.216*size -1.09*names_day +0.361*is_question +0.845*asks_when -0.0052*is_unspaced +0.168*worded_so +0.148*needs_memory +2.65*in_project AS n9,
        2.565 +0.953*best_similarity +0.217*is_unspaced -2.17*wants_advice +0.78*only_tells +1.24*in_other_words AS n10,
        -3.042 -0.327*best_coverage +1.56*crowd +1.16*known +1.58*size +1.02*names_speaker -0.706*is_question +0.343*needs_memory +1.81*wants_advice -1.6*only_tells AS r0,
        0.112 -1.5*best_similarity -0.705*best_coverage -0.122*words +0.998*names_speaker -1.65*names_day +0.801*is_question -0.839*wants_advice -0.915*only_tells -4.12*in_other_words AS r2,
        3.127 +0.839*best_similarity +1.5*best_coverage -2.02*crowd +1.94*best_both +0.608*known +0.11*best_rarity -0.689*size +1.23*is_unspaced -0.5*worded_so -1.39*wants_advice -0.745*only_tells +1.58*in_other_words AS r3,
        3.687 +0.913*best_coverage -0.555*size +0.482*worded_so +0.378*needs_memory +0.869*wants_advice -1.37*only_tells +4.04*in_other_words AS r4,
        exp(3.888 -0.613*best_similarity -0.391*best_coverage -0.859*crowd -0.545*best_both -0.874*known +0.22*words +0.432*names_speaker +0.409*is_question +0.555*is_unspaced -0.209*needs_memory +0.196*only_tells +0.549*can_change -1.03*in_other_words
        +1.501*max(0, -0.015 +0.7*best_similarity -0.957*crowd +1.22*best_both +0.0719*best_rarity +0.611*size -1.18*names_speaker -0.379*names_day +0.169*is_question +0.486*asks_when -0.277*is_unspaced -1.08*worded_so -0.913*needs_memory -0.222*wants_advice -1.41*only_tells)
        +1.554*max(0, 1.532 -1.88*best_similarity -0.0437*best_coverage +2.48*crowd -1.76*best_both -0.156*known -0.79*best_rarity +1.16*size -0.675*words +1.19*names_speaker +0.589*names_day -0.639*is_question +0.538*is_unspaced +0.288*worded_so +0.234*needs_memory -0.986*wants_advice +1.93*only_tells +0.57*in_project -1.34*in_other_words)) AS odds_of_nothing,
        1 + min(exp(-1.655 -0.564*size +1.05*words -1.09*is_unspaced
        -1.538*max(0, 0.173 -2.92*crowd -1.02*best_both +2.25*size -0.512*words -1.49*names_speaker +1.53*is_unspaced -0.418*needs_memory +1.27*wants_advice +2.66*in_project)
        -1.368*max(0, 5.170 -3.07*crowd -0.227*known -1.21*size -0.582*words -2.14*names_speaker +1.54*is_unspaced -0.461*worded_so -2.48*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +6.51*similarity +1.14*nearness +3.49*coverage -0.931*is_undated +0.769*is_reply +0.907*is_named +0.529*is_later +2.71*kinship -0.971*change
        +1.140*max(0, r2 -1.09*nearness +0.279*length +4.11*follows_two -1.52*thread -1.61*is_fact -1.19*is_undated +0.848*asks +1.02*is_named +0.0781*newer +0.72*is_later -0.773*taste +2.32*change +1.36*subject)
        -1.300*max(0, r3 -0.977*coverage -0.511*length -0.244*chars -1.42*opens -3*follows -1.24*thread -0.159*newer -0.854*subject)
        -1.576*max(0, r4 +0.318*place -0.661*chars -0.855*opens -0.408*age -4.78*follows -1.65*follows_two -1.64*thread -2.39*is_fact +0.676*other_script +0.87*is_reply -2.33*asks +0.585*names_time -0.0463*newer +0.67*is_later -3.11*kinship -2.01*taste -1.23*change -0.718*subject) > 0 AS is_related,
        exp(n0 +2.13*similarity +0.933*nearness +2.44*coverage +0.452*keywords +0.7*rarest -0.119*place +0.442*length +0.284*chars -0.239*age +0.186*follows_two +3.1*closes +2.14*thread +0.182*is_note +1.1*is_fact -0.0779*is_reply -1.08*is_work +1.61*is_work_named -1.58*is_later_part -0.303*asks +1.92*is_named +2.93*on_the_day +0.452*names_time +0.774*says_when -0.0598*newer -0.791*taste
        +1.563*max(0, n3 +0.831*similarity -0.591*nearness -2.29*coverage -0.677*phrase -0.312*chars +0.202*age -1.11*follows +1.72*follows_two -0.702*precedes_two -1.41*thread -0.953*is_note -0.643*other_script -0.492*is_named +0.445*names_time +0.334*newer +0.893*kinship -1.05*taste +2.12*change +0.61*subject)
        +0.874*max(0, n4 +1.59*coverage +0.666*keywords -0.696*rarest +0.99*opens +0.406*age -1.84*follows +0.877*precedes -1.6*follows_two -1.77*thread +1.68*is_fact +0.928*is_undated +1.4*on_the_day -0.393*names_time +1.59*taste +0.377*subject)
        +1.054*max(0, n5 +2.55*similarity -0.864*coverage -1.4*keywords -1.02*phrase -0.22*place -0.495*age -1.06*precedes +0.441*precedes_two +0.371*thread +0.909*is_note -0.53*is_fact -0.736*is_undated -0.458*is_reply -1.15*asks -0.391*is_later -0.955*kinship +1.28*taste)
        +0.961*max(0, n6 -1.18*nearness -3.27*coverage -0.277*length -0.542*chars +0.403*opens +0.855*follows +0.976*follows_two +2.07*answers +0.379*thread -0.796*is_note -0.824*other_script +1.3*is_work -0.593*names_time +0.659*is_later +1.3*taste +0.186*subject)
        -1.043*max(0, n7 -2.01*similarity -0.298*rarest -0.942*phrase +0.349*length +0.18*chars +1.01*answers +1.48*closes -1.88*is_fact -0.395*is_undated +0.708*is_reply -0.368*is_work_named -1.34*is_named +1.18*on_the_day +0.664*names_time -0.811*kinship -1.36*taste -0.328*change -0.411*subject)
        -0.970*max(0, n8 -0.0906*similarity -0.463*nearness -1.45*coverage +0.47*place +0.31*chars -0.356*age +1.78*thread +1.3*is_note +0.767*is_fact +0.794*is_undated -1.18*other_script -0.7*is_reply -0.864*is_named -1.05*says_when +1.53*taste +0.612*change)
        -0.833*max(0, n9 -2.96*similarity -0.573*nearness -0.68*rarest -1.89*phrase -0.184*place -1.2*follows -1.69*precedes -1.43*follows_two -0.595*thread -1.02*is_work_named +0.882*asks -0.776*subject)
        -0.847*max(0, n10 -1.99*similarity -1.86*coverage -0.331*chars -0.229*age -0.934*follows -0.759*follows_two +0.568*is_note +0.54*is_fact -0.685*is_undated -0.885*asks -0.323*names_time +0.561*is_later -2*kinship +1.15*taste -0.487*change)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
