-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -4.279 +.483*best_similarity +.866*closest +.757*crowd +.467*lead +.534*known +.0504*best_rarity -.12*size -.611*names_speaker -.5*is_unspaced +.251*needs_memory -.256*only_tells +.944*in_other_words AS n0,
        0.531 -.308*best_similarity +.381*best_coverage +2.66*crowd -2.48*lead +.216*best_rarity +.193*size +.29*words -1.97*names_speaker +.654*names_day -.327*is_question +.659*asks_when -.176*is_unspaced +.201*worded_so -.138*needs_memory +1.23*wants_advice -.752*only_tells -.601*in_project -.21*can_change -1.59*in_other_words AS n2,
        -1.002 +.574*lead +.224*best_rarity +.0127*size -.308*is_question -.0617*asks_when +.334*is_unspaced +.271*worded_so -1.29*wants_advice +.91*in_project AS n3,
        2.275 -.524*crowd +2.31*lead -.139*best_rarity +.438*size -.126*words -1.34*names_speaker -.632*names_day +.641*is_unspaced +.39*worded_so +.466*wants_advice -1.43*only_tells -.943*in_project -.463*can_change AS n5,
        -1.933 +.626*best_coverage -.0675*lead +.23*known -.0429*best_rarity +.242*size -.33*words -1.74*names_speaker -.455*names_day -.153*is_question +.856*is_unspaced -.167*needs_memory -.437*wants_advice -.794*only_tells -1.85*in_project +.082*can_change -.511*in_other_words AS n6,
        -5.123 +1.48*crowd -1.22*lead -.631*best_both -.238*best_rarity +1.31*size -.393*words -.376*is_question +.535*is_unspaced -.107*needs_memory +.909*wants_advice -.261*only_tells -1.35*in_project +.435*can_change +1.61*in_other_words AS n7,
        2.677 +.854*best_similarity +.117*best_coverage +.495*closest -.96*crowd +.493*lead -.557*names_day +.0412*is_question +.245*asks_when +.17*worded_so +.0436*needs_memory -.318*wants_advice -.191*only_tells +1.42*in_project +2.33*in_other_words AS n10,
        1.952 +6.51*crowd +5.07*lead +2.18*size -.722*words +.359*worded_so +.928*needs_memory AS r0,
        2.724 +1.1*closest -1.53*lead +1.75*names_day +.415*worded_so +2.2*wants_advice +2.96*in_other_words AS r1,
        -7.480 +.537*best_similarity +2.29*crowd +2.85*lead +1.34*known -.199*best_rarity +.537*size +2.45*names_speaker -.168*needs_memory AS r2,
        6.523 -.465*best_coverage +3.82*closest +1.68*best_both +.294*known -1.33*size -1.33*words -1.37*names_day +.783*is_unspaced +.831*needs_memory -1.99*wants_advice AS r3,
        exp(4.145 -.482*best_similarity -.869*closest -.74*crowd -.469*lead -.534*known +.611*names_speaker +.532*is_unspaced -.254*needs_memory +.261*only_tells -.945*in_other_words
        +1.287*max(0, 0.985 -1.15*best_similarity -1.13*closest -1.49*lead -.912*best_both -.412*best_rarity +.759*size -.462*words +1.5*names_speaker +.532*names_day -.23*is_question +.435*asks_when +.69*is_unspaced +.366*worded_so +.421*needs_memory -.616*wants_advice +1.6*only_tells +1.69*in_project)
        +1.420*max(0, -0.273 +.698*best_similarity -.282*best_coverage -.79*crowd +.494*lead +1.08*best_both +.0478*best_rarity +.336*size +.0954*words -.936*names_speaker +.0743*names_day -1.16*worded_so -.92*needs_memory +.385*wants_advice -.779*only_tells +.507*in_other_words)
        +0.414*max(0, 0.087 -.432*worded_so -.235*needs_memory -.177*only_tells)) AS odds_of_nothing,
        1 + min(exp(1.221 -1.09*size -1.78*is_unspaced
        -1.591*max(0, 1.441 -3.16*crowd +2.07*size -1.17*words -1.55*names_speaker +1.6*is_unspaced +.31*worded_so -.417*needs_memory +.597*wants_advice +2.39*in_project +.259*can_change)
        -1.293*max(0, 6.016 -4.06*best_similarity +1.48*lead -1.43*size -.601*words -2.34*names_speaker -.42*worded_so -2.35*wants_advice +.504*can_change)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +3.97*part_similarity -4.61*behind -.493*place -.229*length -.441*chars
        -1.110*max(0, r1 +1.29*behind -.309*length -.231*chars -2.5*follows +2.26*answers -2.17*thread -.686*is_note -2.33*is_fact -.368*is_undated -2.96*asks -5.12*taste -1.6*change)
        +1.558*max(0, r2 -1.41*similarity +.583*length +.43*chars +.62*age +3.72*follows +4.05*follows_two +1.23*thread +.358*is_note -3.87*is_fact -2.67*is_undated +1.65*other_script -.129*is_reply +.549*asks +1.95*is_named +.539*newer +.306*change +.906*subject)
        -1.022*max(0, r3 +5.16*part_similarity +2.54*behind -.905*chars -1.11*is_reply -3.46*kinship -1.22*subject) > 0 AS is_related,
        exp(n0 +1.85*part_similarity +.434*nearness +2.39*coverage -.305*keywords +.33*rarest -.296*place +.686*length +.463*chars -.145*age +1.03*follows_two +1.45*answers +1.74*closes +1.87*thread +.307*is_note +.0408*is_fact -.295*is_undated +.756*other_script -1.07*is_work +1.3*is_work_named -1.22*is_later_part -.602*asks +1.54*is_named +3.35*on_the_day +.254*names_time +1.11*says_when +1.59*prior -.477*taste +.349*change +.146*subject
        +1.164*max(0, n2 -1.17*part_similarity +2.97*coverage -.379*keywords +.481*rarest -.384*length -.0801*chars -.23*age -1.18*follows -1.31*follows_two -1.01*answers +1.69*closes -.958*is_note +2.19*is_fact -1.6*is_reply -.0813*asks -.671*is_named -.509*on_the_day -.28*names_time -.0988*newer -.245*is_later -.171*kinship +1.96*taste -.844*change -.393*subject)
        -1.027*max(0, n3 -.985*part_similarity -.585*coverage +.451*behind -.629*keywords +.132*place +.168*length -.188*chars -.208*opens -.0646*age -1.08*follows_two +1.69*is_note -.124*is_undated -.873*other_script +.304*names_time -.13*newer +.413*is_later -.487*kinship -2.13*taste +.625*change +.305*subject)
        +1.044*max(0, n5 -.698*part_similarity -.301*nearness -4.07*coverage +1.19*behind -.636*keywords -.0817*place -.159*length -.435*chars +.663*opens +.251*age +.983*follows -.737*precedes +1.33*follows_two +.454*answers -.422*thread -.602*is_note +.961*is_undated -.149*other_script -.783*asks -.185*is_named -.223*names_time +.136*newer +.145*is_later +1.24*taste +.908*change +.867*subject)
        -0.978*max(0, n6 -.683*similarity -3.57*part_similarity -1.75*coverage -.553*rarest -.162*phrase +.263*place +.339*length +.153*chars -.22*opens -.073*follows +1.09*follows_two +.955*answers +2.11*thread +1.66*is_note -.314*is_fact +.765*other_script +.689*asks -1.31*is_named -.224*on_the_day +.325*names_time -1.36*prior -.00808*newer +2.32*taste)
        -1.227*max(0, n7 -1.12*part_similarity +.415*keywords -.823*rarest -.791*phrase -.0697*place +.025*length +1.2*chars -.708*opens -.611*precedes -.295*precedes_two +.652*answers +.452*closes -1.32*is_note -1.02*is_fact -.548*is_undated -.78*other_script -.297*is_work_named +.213*is_later_part -.398*asks -1.47*is_named +.644*says_when +.0528*newer -.419*kinship -.679*taste -.373*change -.311*subject)
        -1.077*max(0, n10 -1.21*similarity -.614*part_similarity +1.41*behind -1.08*phrase -.129*place -.0573*length -.216*chars +.183*opens -3.03*follows -.192*precedes -1.97*follows_two -1.54*thread -.0487*is_note -.332*is_fact -.77*is_undated +.466*other_script -.89*is_work_named -.263*is_later_part -1.53*asks +.991*on_the_day -.0401*newer -1.85*kinship -.369*taste -.991*change -.623*subject)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
