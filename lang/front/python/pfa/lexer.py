"""The lexer for Pygments. Made by lang/front/editors/generate.py."""
from pygments.lexer import RegexLexer
from pygments.token import Token


class PfaLexer(RegexLexer):
    name = "pfa"
    aliases = ["pfa"]
    filenames = ["*.pfa"]
    mimetypes = ["text/x-pfa"]
    tokens = {"root": [
        ('(?s:""".*?"{3,})', Token.String.Heredoc),
        ('#.*', Token.Comment.Single),
        ('"(?:[^"\\\\\\n]|\\\\.)*"', Token.String.Double),
        ("'(?:[^'\\\\\\n]|\\\\.)*'", Token.String.Single),
        ("(?<![\\w.])(?:dfa|nfa|pfa|wfa|fst|hmm|hmmt|chain)(?![\\w'])(?=\\s*\\{)", Token.Keyword.Type),
        ('(?<![\\w.])(?:and|or|not|in|if|else|for|while|break|continue|return|fn|im'
         "port|explain)(?![\\w'])", Token.Keyword),
        ("(?<![\\w.])(?:true|false|nil|inf)(?![\\w'])", Token.Keyword.Constant),
        ('(?<![\\w.])(?:abs|absorption|alergia|align|all|alphabet|any|apply|arcs|as'
         'sert|auc|automaton|backward|baum_welch|cached|chain|choice|clark_thollar'
         'd|classify|clock|close|column|columns|communicating_classes|compare|comp'
         'lete|compose|concat|confusion|constraints|contains|counterexample|counts'
         '|cross_entropy|decode|determinize|distinguish|draw|edits|edsm|emissions|'
         'entropy|enumerate|error|exact|exit|exp|expand|expected_length|factors|fe'
         'atural|files|final|float|floor|folds|format|forward|fraction|frequencies'
         '|gated|generate|gibbs|given|grade|handout|hankel|hellinger|help|hitting_'
         'time|hmm|hmmt|holdout|homomorphism|initial|inner|invert|is_complete|is_c'
         'onsistent|is_deterministic|is_empty|is_exact|is_finite|is_isomorphic|isl'
         '|items|join|joint|keys|kind|kl|l1|l2|l2sq|labels|latex|learn|len|lengths'
         '|linf|load|log|log2|loglik|logprob|lower|lp|lstar|markov|mass|matrix|max'
         '|mdi|mean|mean_coemission|min|minimize|mle|natural_class|ngram|normalize'
         '|number|ostia|parameters|paths|pautomac_score|pearson|perplexity|pfa|plo'
         't|posterior|precedence|predict|predictions|prefix_prob|prefix_tree|print'
         '|prob|project|pt|pump|quotient|random|random_dfa|random_hmm|random_nfa|r'
         'andom_pfa|random_regex|range|reduce|regex|remove_epsilon|repeat|replace|'
         'report|reverse|rewrite|round|rows|rpni|run|sample|save|seed|shuffle|sile'
         'nt|sl|slp|sort|sp|spearman|spectral|split|sqrt|star|states|stationary|st'
         'r|sum|supervised|support|surprisal|symbols|syntactic_monoid|table|to_reg'
         'ex|top|transitions|transpose|triangle|trim|try|tsl|type|untag|upper|valu'
         "es|vars|visits|viterbi|warn|weights|where|word|words|zip)(?![\\w'])(?=\\()", Token.Name.Builtin),
        ('(?<![\\w.])(?:start|final|states|alphabet|float|silent|unnormalized|emits'
         ')(?![\\w\'])(?= +[\\w\\"*]| *(?:;|$))', Token.Keyword.Declaration),
        ('(?<![\\w.])(?:\\d*\\.)?\\d+(?:[eE][-+]?\\d+)?\\b', Token.Number),
        ("[^\\W\\d]\\w*'*", Token.Name),
        ('->|(?<=\\s)-(?=[^\\s>]+->)', Token.Operator),
        ('[-+*/%^&|~<>=!∪∩⊗]', Token.Operator),
        ('\\s+', Token.Text),
        ('.', Token.Punctuation),
    ]}
