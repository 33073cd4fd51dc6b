-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -4.650 +1.75*best_similarity +0.669*best_coverage +0.901*best_both +0.768*known +0.278*words -0.95*names_speaker -1.05*is_unspaced +0.379*needs_memory +0.205*wants_advice +1.73*in_other_words AS n0,
        -5.491 +1.79*crowd -1.22*best_both -0.123*best_rarity +1.82*size -0.257*words -0.814*names_speaker -0.495*worded_so -0.734*needs_memory +1.22*wants_advice -3.93*in_project +0.343*in_other_words AS n1,
        -5.489 -0.218*best_rarity -1.58*wants_advice -1.77*in_project AS n2,
        0.040 -0.7*is_question AS n3,
        1.030 +1.38*best_similarity +0.524*size -0.362*words +0.67*names_speaker -1.31*names_day -0.235*is_question +1.09*is_unspaced +0.682*worded_so +0.271*needs_memory -0.495*wants_advice +2.18*in_project +1.4*in_other_words AS n4,
        -0.788 -1.07*best_similarity -1.62*crowd -0.0577*known +0.107*best_rarity -0.581*names_speaker -0.448*names_day -0.049*worded_so -0.467*wants_advice -1.12*in_project AS n5,
        -0.002 -0.289*best_rarity +0.596*size +0.435*is_unspaced +2.19*wants_advice AS n6,
        -0.681 +1.65*best_similarity -2.71*crowd +0.956*best_both -0.414*best_rarity -0.858*names_day +0.754*is_question -0.164*needs_memory -1.1*in_project AS n7,
        -3.296 +2.96*best_similarity -1.88*crowd +2.79*best_both -0.563*known +0.199*best_rarity -1.9*size +0.613*words -0.538*names_speaker -0.8*names_day +1.11*is_question -0.382*is_unspaced -0.533*worded_so -0.365*needs_memory +1.3*in_project AS n8,
        -0.232 +0.819*best_coverage +0.569*size -0.773*names_speaker +0.178*worded_so +1.46*wants_advice -0.162*in_other_words AS n9,
        1.100 -1.4*best_coverage -2.81*crowd -0.634*names_speaker +0.514*is_question -0.406*wants_advice +1.24*in_other_words AS n10,
        -4.171 +2.76*crowd -2.76*best_both +1.66*size +0.996*names_speaker -0.782*is_question +0.351*worded_so +0.526*needs_memory +1.42*wants_advice AS r0,
        4.251 +1.65*best_similarity +0.89*best_coverage +2.11*best_both -0.459*best_rarity +0.805*names_day +0.913*is_unspaced +0.419*worded_so +0.299*needs_memory +2.88*in_other_words AS r1,
        -0.235 -3*best_similarity +0.296*size -1.69*names_day +1*is_question -1.22*wants_advice -4.41*in_other_words AS r2,
        -4.833 +3.13*best_similarity -1.38*crowd +1.18*best_both -0.247*best_rarity +1.02*size +1.05*names_speaker -0.221*needs_memory AS r3,
        exp(6.290 -1.69*best_similarity -0.735*best_coverage -0.228*crowd -0.812*best_both -0.855*known -0.183*best_rarity +0.547*size -0.324*words +0.951*names_speaker -0.0846*names_day -0.0814*is_question +0.854*is_unspaced -0.0151*worded_so -0.405*needs_memory -0.187*wants_advice +1.08*in_project +0.411*can_change -1.67*in_other_words) AS odds_of_nothing,
        1 + min(exp(-3.101 +3.78*crowd -1.07*size +1.18*words -1.29*is_unspaced +0.369*needs_memory
        -1.390*max(0, 4.472 -1.29*known +0.536*best_rarity -0.938*size -0.829*words -0.907*names_speaker -0.322*is_question +1.55*is_unspaced -0.391*worded_so -2.42*wants_advice)
        -1.155*max(0, -3.893 +0.166*best_rarity +2.42*size +0.581*names_speaker +1.53*is_unspaced +0.386*worded_so +1.78*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +5.26*similarity +0.935*nearness +4.1*coverage +1.09*is_named +2.7*kinship +0.506*subject
        -1.421*max(0, r1 -2.16*similarity +0.252*keywords +0.224*place -0.758*chars -0.818*opens -0.346*age -4.17*follows -1.32*follows_two -1.85*thread -1.67*is_fact +0.128*other_script -2.24*asks -3.54*kinship -1.95*taste -1.14*change -0.585*subject)
        +0.986*max(0, r2 -0.919*nearness +0.202*length +1.4*opens +2.62*follows_two +0.449*is_note -1.98*is_undated +1.14*is_later +1.7*change +1.45*subject)
        +1.446*max(0, r3 +0.2*place +0.251*chars +0.61*age +2.14*follows +1.18*thread -1.59*is_fact +0.567*is_reply +1.08*is_named +0.345*newer) > 0 AS is_related,
        exp(n0 +1.51*similarity +0.334*nearness +2.07*coverage +0.935*keywords +1.44*rarest +0.694*precedes +0.977*follows_two -0.17*precedes_two +1.29*answers +0.66*closes +2.29*thread -0.452*is_note +1.47*is_fact -0.299*is_undated -0.435*is_reply +1.7*is_work_named -1.1*is_later_part +1.53*is_named +3.62*on_the_day -0.0839*newer +0.477*is_later +0.771*taste +0.492*subject
        -1.137*max(0, n1 -0.473*similarity -0.178*nearness +0.394*place +0.207*length +0.586*chars +1.02*answers -0.387*closes +0.885*thread +0.553*is_fact -0.819*is_undated +0.689*is_reply +0.471*is_later_part -1.32*is_named +0.907*on_the_day +0.0613*newer)
        +0.891*max(0, n2 +1.93*similarity +0.826*nearness +2.21*coverage +0.349*length +0.739*chars -0.944*follows -1.64*follows_two -1.26*answers +2.69*closes -1.26*thread +1.49*is_note +1.37*is_fact +0.963*other_script -0.822*is_reply +0.794*is_named +0.975*says_when -0.58*is_later -1.03*taste -0.466*subject)
        +0.586*max(0, n3 -1.31*thread +1.71*is_fact +0.176*newer)
        -1.029*max(0, n4 -4.48*similarity -0.59*nearness -3.93*coverage +0.573*keywords +0.0435*length -0.299*age -1.7*follows -1.69*follows_two -0.733*precedes_two -0.613*thread +0.807*is_note -0.791*is_undated +1.08*is_work -1.63*is_work_named -0.0537*newer +0.735*is_later -0.6*subject)
        +1.472*max(0, n5 -1.49*nearness -2.19*coverage -0.928*keywords -0.0809*chars +0.5*age -0.829*follows -0.885*precedes_two -0.137*answers -0.995*thread -1.16*is_note -0.462*other_script +0.109*asks -0.444*is_named +0.254*names_time +0.264*newer +1.02*kinship -1.2*taste +2.49*change +0.803*subject)
        +0.925*max(0, n6 -0.574*keywords -0.453*rarest -0.895*phrase -0.294*length -0.119*chars +0.871*opens -0.25*age +1.1*is_fact -1.73*asks -0.552*names_time -0.548*is_later +1.69*taste)
        +0.972*max(0, n7 +3.86*similarity -2.16*coverage -1.3*keywords -1.74*rarest -0.946*phrase +0.276*length +1.26*answers -0.312*is_fact -0.871*asks +0.678*is_named -1.31*taste)
        -1.266*max(0, n8 +1.33*similarity -0.828*nearness -0.344*coverage +0.785*keywords +0.477*rarest +0.291*place -0.229*length +0.209*chars +1.16*opens +0.648*precedes -1.19*answers -2.13*closes +0.964*is_note +1.14*is_fact +0.442*is_undated -0.735*is_reply +0.807*is_work +0.493*is_work_named -0.318*asks -0.494*is_named -0.0254*on_the_day -1.02*says_when -0.041*newer -0.853*is_later +0.686*taste +0.689*change)
        +0.919*max(0, n9 -0.232*chars -1.66*follows -1.58*follows_two -1.42*precedes_two -1.91*thread -0.564*is_note -0.604*other_script -0.773*is_named -0.482*names_time +0.116*newer +0.602*kinship +1.8*taste)
        +0.729*max(0, n10 +0.999*similarity +0.599*nearness -2.41*coverage -0.261*place +0.236*length +1.11*opens -0.48*age -1.92*precedes -1*thread -1.08*is_fact -0.38*is_undated -0.208*says_when +0.0752*newer +0.708*change)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
