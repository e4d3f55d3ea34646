" Made by lang/front/editors/generate.py.
if exists("b:current_syntax")
  finish
endif

syntax match pfaKeyword /\v[.]@1<!<(and|or|not|in|if|else|for|while|break|continue|return|fn|import)>/
syntax match pfaKeyword /\v[.]@1<!<(explain)>/
syntax match pfaConstant /\v[.]@1<!<(true|false|nil|inf)>/
syntax match pfaDeclaration /\v[.]@1<!<(start|final|states|alphabet|float|silent|unnormalized|emits)>\ze( +(\k|["*])| *(;|$))/
syntax match pfaLiteral /\v[.]@1<!<(dfa|nfa|pfa|wfa|fst|hmm|hmmt|chain)>\ze\s*\{/
syntax match pfaBuiltin /\v[.]@1<!<(abs|absorption|alergia|align|all|alphabet|any|apply|arcs|assert|auc)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(automaton|backward|baum_welch|cached|chain|choice|clark_thollard)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(classify|clock|close|column|columns|communicating_classes|compare)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(complete|compose|concat|confusion|constraints|contains|counterexample)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(counts|cross_entropy|decode|determinize|distinguish|draw|edits|edsm)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(emissions|entropy|enumerate|error|exact|exit|exp|expand)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(expected_length|factors|featural|files|final|float|floor|folds|format)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(forward|fraction|frequencies|gated|generate|gibbs|given|grade|handout)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(hankel|hellinger|help|hitting_time|hmm|hmmt|holdout|homomorphism)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(initial|inner|invert|is_complete|is_consistent|is_deterministic)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(is_empty|is_exact|is_finite|is_isomorphic|isl|items|join|joint|keys)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(kind|kl|l1|l2|l2sq|labels|latex|learn|len|lengths|linf|load|log|log2)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(loglik|logprob|lower|lp|lstar|markov|mass|matrix|max|mdi|mean)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(mean_coemission|min|minimize|mle|natural_class|ngram|normalize|number)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(ostia|parameters|paths|pautomac_score|pearson|perplexity|pfa|plot)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(posterior|precedence|predict|predictions|prefix_prob|prefix_tree|print)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(prob|project|pt|pump|quotient|random|random_dfa|random_hmm|random_nfa)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(random_pfa|random_regex|range|reduce|regex|remove_epsilon|repeat)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(replace|report|reverse|rewrite|round|rows|rpni|run|sample|save|seed)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(shuffle|silent|sl|slp|sort|sp|spearman|spectral|split|sqrt|star|states)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(stationary|str|sum|supervised|support|surprisal|symbols)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(syntactic_monoid|table|to_regex|top|transitions|transpose|triangle)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(trim|try|tsl|type|untag|upper|values|vars|visits|viterbi|warn|weights)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(where|word|words|zip)>\ze\(/
syntax match pfaNumber /\v<\d+(\.\d+)?([eE][-+]?\d+)?>/
syntax match pfaArrow /\v-\>|\s@1<=-\ze[^ >]+-\>/
syntax region pfaString oneline start=/"/ skip=/\\./ end=/"/
syntax region pfaString oneline start=/\v(\k|')@4<!'/ skip=/\\./ end=/'/
syntax region pfaString start=/"""/ end=/"\{3,}/
syntax match pfaComment /#.*/ contains=@Spell
syntax sync fromstart

highlight default link pfaKeyword Statement
highlight default link pfaConstant Constant
highlight default link pfaLiteral Type
highlight default link pfaBuiltin Function
highlight default link pfaDeclaration Special
highlight default link pfaNumber Number
highlight default link pfaArrow Operator
highlight default link pfaString String
highlight default link pfaComment Comment

let b:current_syntax = "pfa"
