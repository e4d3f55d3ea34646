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
        ("(?<![\\w.])(?:dfa|nfa|pfa|wfa|hmm|hmmt|chain)(?![\\w'])(?=\\s*\\{)", Token.Keyword.Type),
        ('(?<![\\w.])(?:and|or|not|in|if|else|for|while|break|continue|return|fn|im'
         "port|explain)(?![\\w'])", Token.Keyword),
        ("(?<![\\w.])(?:true|false|nil|inf)(?![\\w'])", Token.Keyword.Constant),
        ('(?<![\\w.])(?:abs|absorption|alergia|all|alphabet|any|arcs|assert|auc|aut'
         'omaton|backward|baum_welch|cached|chain|choice|clark_thollard|clock|clos'
         'e|column|columns|communicating_classes|compare|complete|concat|confusion'
         '|contains|counterexample|counts|cross_entropy|determinize|distinguish|dr'
         'aw|edsm|emissions|entropy|enumerate|error|exact|exit|exp|expand|expected'
         '_length|factors|featural|files|final|float|floor|folds|format|forward|fr'
         'action|frequencies|generate|gibbs|given|grade|handout|hankel|hellinger|h'
         'elp|hitting_time|hmm|hmmt|holdout|initial|inner|is_complete|is_consisten'
         't|is_deterministic|is_empty|is_exact|is_finite|is_isomorphic|items|join|'
         'joint|keys|kind|kl|l1|l2|l2sq|labels|latex|learn|len|lengths|linf|load|l'
         'og|log2|loglik|logprob|lower|lp|markov|mass|matrix|max|mdi|mean|mean_coe'
         'mission|min|minimize|mle|ngram|normalize|number|parameters|paths|pautoma'
         'c_score|pearson|perplexity|pfa|plot|posterior|precedence|predict|prefix_'
         'prob|prefix_tree|print|prob|pt|pump|quotient|random|random_dfa|random_hm'
         'm|random_nfa|random_pfa|random_regex|range|reduce|regex|remove_epsilon|r'
         'epeat|replace|report|reverse|round|rows|rpni|run|sample|save|seed|shuffl'
         'e|silent|sl|slp|sort|sp|spearman|spectral|split|sqrt|star|states|station'
         'ary|str|sum|supervised|support|symbols|table|to_regex|top|transitions|tr'
         'anspose|triangle|trim|try|tsl|type|untag|upper|values|vars|visits|viterb'
         "i|warn|weights|where|word|words|zip)(?![\\w'])(?=\\()", Token.Name.Builtin),
        ('(?<![\\w.])(?:start|final|states|alphabet|float|silent|unnormalized|emits'
         ')(?![\\w\'])(?= +[\\w\\"*]| *(?:;|$))', Token.Keyword.Declaration),
        ('(?<![\\w.])(?:\\d*\\.)?\\d+(?:[eE][-+]?\\d+)?\\b', Token.Number),
        ("[^\\W\\d]\\w*'*", Token.Name),
        ('->|(?<=\\s)-(?=[^\\s>]+->)', Token.Operator),
        ('[-+*/%^&|~<>=!∪∩⊗]', Token.Operator),
        ('\\s+', Token.Text),
        ('.', Token.Punctuation),
    ]}
