" Made by lang/front/editors/generate.py.
if exists("b:current_syntax")
  finish
endif

syntax match pfaKeyword /\v[.]@1<!<(and|or|not|in|if|else|for|while|break|continue|return|fn|import)>/
syntax match pfaKeyword /\v[.]@1<!<(explain)>/
syntax match pfaConstant /\v[.]@1<!<(true|false|nil|inf)>/
syntax match pfaDeclaration /\v[.]@1<!<(start|final|states|alphabet|float|silent|unnormalized|emits)>\ze( +(\k|["*])| *(;|$))/
syntax match pfaLiteral /\v[.]@1<!<(dfa|nfa|pfa|wfa|hmm|hmmt|chain)>\ze\s*\{/
syntax match pfaBuiltin /\v[.]@1<!<(abs|absorption|alergia|all|alphabet|any|arcs|assert|auc|automaton)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(backward|baum_welch|cached|chain|choice|clark_thollard|clock|close)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(column|columns|communicating_classes|compare|complete|concat|confusion)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(contains|counterexample|counts|cross_entropy|determinize|distinguish)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(draw|edsm|emissions|entropy|enumerate|error|exact|exit|exp|expand)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(expected_length|factors|featural|files|final|float|floor|folds|format)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(forward|fraction|frequencies|generate|gibbs|given|grade|handout|hankel)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(hellinger|help|hitting_time|hmm|hmmt|holdout|initial|inner|is_complete)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(is_consistent|is_deterministic|is_empty|is_exact|is_finite)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(is_isomorphic|items|join|joint|keys|kind|kl|l1|l2|l2sq|labels|latex)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(learn|len|lengths|linf|load|log|log2|loglik|logprob|lower|lp|markov)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(mass|matrix|max|mdi|mean|mean_coemission|min|minimize|mle|ngram)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(normalize|number|parameters|paths|pautomac_score|pearson|perplexity)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(pfa|plot|posterior|precedence|predict|prefix_prob|prefix_tree|print)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(prob|pt|pump|quotient|random|random_dfa|random_hmm|random_nfa)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(random_pfa|random_regex|range|reduce|regex|remove_epsilon|repeat)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(replace|report|reverse|round|rows|rpni|run|sample|save|seed|shuffle)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(silent|sl|slp|sort|sp|spearman|spectral|split|sqrt|star|states)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(stationary|str|sum|supervised|support|symbols|table|to_regex|top)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(transitions|transpose|triangle|trim|try|tsl|type|untag|upper|values)>\ze\(/
syntax match pfaBuiltin /\v[.]@1<!<(vars|visits|viterbi|warn|weights|where|word|words|zip)>\ze\(/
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
