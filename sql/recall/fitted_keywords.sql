-- Written by `python -m benchmarks fit`. Do not edit.
, weighed_prompt AS MATERIALIZED (
    SELECT -2.253 +.359*best_coverage +.739*crowd +.594*best_both +.851*known +.259*best_rarity -.229*size +.186*words -.351*names_speaker -1.09*is_unspaced +.294*worded_so +.242*needs_memory -.394*only_tells AS n0,
        0.148 -.364*best_coverage -.747*best_both -.0371*known -.21*words -.298*is_question -.263*is_unspaced -.294*worded_so -.294*needs_memory -.986*wants_advice -2.47*in_project AS n2,
        -0.868 +.445*best_coverage +.323*lead +.913*best_both +.426*known +.137*best_rarity +.109*names_speaker +.377*names_day -.107*is_question +.537*is_unspaced +.278*worded_so +.279*needs_memory -2.12*wants_advice +1.19*in_project AS n3,
        -0.081 -.252*best_coverage -.261*closest +.556*crowd -1.87*lead -.497*best_both -.424*known -.39*best_rarity +1.27*size -1.28*words +1.6*names_speaker +.219*names_day -.633*is_question -.886*is_unspaced +.4*wants_advice +.737*in_project AS n4,
        -1.966 +.256*best_coverage +.163*closest +2.95*crowd -2.22*lead +.495*best_both -.105*best_rarity +.583*size +.494*words +.55*names_day +.277*is_question +.301*is_unspaced +.143*worded_so +.143*needs_memory +1.3*wants_advice -.46*only_tells AS n5,
        -2.145 +.146*best_coverage -.5*crowd +2.3*lead +.285*best_both +.882*known +.097*best_rarity -1.88*size +.0516*words +.746*names_speaker -.487*names_day +.409*is_question -.457*asks_when +.248*is_unspaced -.211*worded_so -.211*needs_memory +.482*wants_advice +.588*only_tells +1.6*in_project AS n6,
        -8.311 +1.76*crowd +.101*best_rarity +.315*size -.00838*words -.78*names_speaker +.182*is_question +.161*asks_when +1.37*wants_advice -2.75*in_project AS n7,
        2.981 -.888*best_coverage -.817*closest -1.81*best_both -1.13*known -1.14*size +.373*words +.428*asks_when +.344*is_unspaced -.0806*worded_so -.0806*needs_memory +.406*wants_advice -.0398*only_tells AS n9,
        8.281 +4.99*crowd +4.35*lead -.866*known -1.06*size -1.64*words +1.21*names_speaker -.583*is_question -1.05*asks_when +1.08*is_unspaced +.601*needs_memory -1.02*only_tells AS r0,
        -6.435 +14.8*crowd +2.81*lead +1.34*known +4.91*size -.17*names_day -.904*is_unspaced +.639*only_tells AS r2,
        10.400 +1.92*best_coverage +2.97*closest -2.56*crowd +3.52*lead +3.87*best_both +3.62*known -.872*best_rarity -1.85*words -1.31*asks_when +1.48*is_unspaced +.599*needs_memory -1.86*wants_advice AS r3,
        exp(4.751 -.354*best_coverage -.738*crowd -.595*best_both -.85*known -.249*best_rarity +.158*size -.213*words +.349*names_speaker +1.2*is_unspaced -.3*worded_so -.248*needs_memory +.433*only_tells
        +1.138*max(0, -1.653 -.325*best_coverage -.602*best_both -.494*known -.313*best_rarity +.926*size +.0666*words +1.29*names_speaker +.347*names_day +.715*asks_when +.136*is_unspaced +.355*worded_so +.354*needs_memory -.439*wants_advice +2.76*only_tells)
        +1.004*max(0, 0.639 +1.39*lead +.572*known +.0961*best_rarity -.273*words -1.2*names_speaker -.903*names_day +.235*asks_when -.671*worded_so -.669*needs_memory -1.28*only_tells -1.64*in_project)
        +0.990*max(0, 0.079 +.136*known +.22*size -.853*names_speaker -.577*is_question +.375*is_unspaced -.868*worded_so -.86*needs_memory -.7*only_tells)) AS odds_of_nothing,
        1 + min(exp(-2.066 +2.85*crowd -3.03*lead -.118*known +.953*words -.694*asks_when -1.35*is_unspaced
        -1.441*max(0, -0.826 +.164*lead +2.02*size -1.09*words -.733*names_speaker +1.61*is_unspaced +1.63*wants_advice +2.46*only_tells +2.58*in_project)
        -1.157*max(0, 4.856 -.0983*lead -1.43*size -.88*words -1.79*names_speaker +1.76*is_unspaced -2.46*wants_advice)), 5 - 1) AS pieces
    FROM prompt
),
weighed AS MATERIALIZED (
    SELECT id, only_asks, is_history, coverage, similarity, grounds,
        r0 +5.99*coverage +1.45*rarest +1.66*phrase -.329*place -.948*length -.257*chars -.659*thread +.729*is_note -2.33*is_reply +.785*is_named +1.64*says_when +.637*is_later
        +2.068*max(0, r2 -3.19*coverage -.859*rarest +.057*place +.721*length +.486*opens -.004*age +1.31*follows -1.08*precedes +1.1*follows_two -.978*precedes_two -.942*answers +.569*thread -1.06*is_undated +.627*other_script +.601*is_reply -.452*is_later_part -.278*names_time)
        -0.907*max(0, r3 -2.4*coverage +2.5*behind -.493*rarest -1.05*length -1.02*chars -4.05*answers -1.12*thread +.698*is_fact +.662*is_undated -1.16*is_named -.852*is_later) > 0 AS is_related,
        exp(n0 +3.37*coverage +.928*keywords +.918*rarest +.666*phrase -.182*place -.217*length +.545*chars -.118*age +.515*follows -.41*precedes_two +2.67*closes +.679*thread -.885*is_note -.289*is_fact -.143*is_undated -.922*other_script -1.9*is_reply -1.44*is_work +1.22*is_work_named -1.06*is_later_part -.328*asks +.9*is_named +2.71*on_the_day +.11*names_time +1.29*says_when +2.03*prior +.0292*newer
        +0.744*max(0, n2 +3.39*coverage -1.35*behind +.737*keywords -.0671*place +.164*chars -.228*age -.872*follows -.789*follows_two -1.25*thread +.511*is_note +.757*is_fact -.627*is_reply -.608*is_work_named -.857*asks +.467*is_named +1.71*on_the_day -.428*is_later)
        -0.934*max(0, n3 -2.19*coverage +1.28*behind -1.17*keywords +.0918*place -1.44*opens -.0314*age -1.21*follows -.492*precedes -1.05*follows_two -.075*thread +1.09*is_note -.564*other_script -.629*is_work -.945*says_when)
        -1.362*max(0, n4 -.479*behind -1.05*phrase +.00963*length +.578*chars -.384*opens -.0276*age -.727*precedes +.437*follows_two -.272*precedes_two -.212*answers +1.14*closes -.351*thread -2.14*is_fact -2.48*other_script +.404*is_work -1.52*is_work_named +.508*is_later_part +.562*asks -.505*is_named -.132*names_time +.841*says_when -.675*prior +.0342*newer)
        +1.037*max(0, n5 +1.14*behind +.967*rarest -.531*phrase +.0773*place +.0686*length -.485*chars +1.47*opens +.262*age -.497*thread +1.76*is_fact +.682*is_undated +1.35*other_script -1.33*asks -.749*names_time -.522*says_when +1.13*prior +.0921*newer)
        +1.191*max(0, n6 -2.01*coverage +.59*behind -.797*keywords -.827*phrase -.039*place +.483*chars -.177*age +.738*follows -.219*precedes +1.77*follows_two +.362*precedes_two +.666*answers +1.25*thread -.965*is_note -.5*is_fact -.39*other_script +1.03*is_reply -.637*is_work -1.03*asks +.924*is_named +1.27*on_the_day +.187*names_time +.897*says_when -.0576*newer +.317*is_later)
        -1.307*max(0, n7 -.365*coverage +.668*behind -.257*rarest -.19*phrase +.0551*place +.599*length +1.04*chars -.426*opens -.173*age +.842*follows +1.01*follows_two -.643*precedes_two +.483*closes +.398*thread -1.71*is_note -.147*is_undated -.597*other_script +.166*is_later_part -.709*asks -1.07*is_named +.984*on_the_day +.487*names_time -.205*says_when -1.47*prior +.0516*newer +.125*is_later)
        +1.110*max(0, n9 -.559*behind -1.72*keywords -.0796*place -.163*length -.433*chars -.223*opens -.642*follows -.941*follows_two +.453*precedes_two -.492*thread +.411*is_note +.656*is_fact +.751*is_undated -.419*other_script -.36*is_reply +.307*says_when +.00996*is_later)) AS odds
    FROM weighed_prompt CROSS JOIN explained
)
