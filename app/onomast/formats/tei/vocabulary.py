"""The kinds of TEI element: how each is read, and what the schema (TEI P5, `tei_all`) lets it hold."""

NAMESPACE = "http://www.tei-c.org/ns/1.0"


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Not part of what a reader reads: data about the text, registers, running heads, struck text.
UNREAD = _names("""
    biblFull biblStruct binaryObject certainty del egXML fLib facsimile formula fs fsdDecl fvLib fw graphic incident
    include index interp interpGrp joinGrp kinesic linkGrp listEvent listNym listObject listOrg listPerson listPlace
    listRelation listWit math media metamark msDesc precision respons sourceDoc spanGrp standOff surplus svg
    teiHeader timeline vocal wit witDetail
""")

# Taken out of the sentence and read after the text.
ASIDES = _names("""
    figure note
""")

# Set off by a blank line.
BLOCKS = _names("""
    TEI TEI.2 ab argument back body byline castList closer div div0 div1 div2 div3 div4 div5 div6 div7 docImprint
    docTitle entry entryFree epigraph figDesc floatingText front group head lg list listBibl opener p postscript sp
    surface table text titlePage titlePart trailer u zone
""")

# Set off by a line end.
LINES = _names("""
    addrLine address castItem cell dateline headItem headLabel item l label line row salute signed speaker
""")

# A line ends here, in mid-word if it says so.
MILESTONES = _names("""
    cb gb lb pb
""")

# Two of these in a row are two words, even with no space between the tags.
WORDS = _names("""
    addName author bibl biblScope def docAuthor docDate editor forename genName nameLink orth pubPlace publisher quote
    roleName s stage surname title w
""")

# A name that begins or ends inside one of these takes in all of it.
WORD_PARTS = _names("""
    am c ex g m pc w
""")

# Text may stand in these, and so may a name element.
HOLDS_NAMES = _names("""
    ab abbr accMat acquisition activity actor add addName additions addrLine affiliation age author authority bibl
    biblScope birth bloc byline camera caption case castItem catDesc catchwords cell change channel citedRange cl
    classCode closer collation collection colloc colophon condition constitution corr country creation custEvent
    damage date dateline death decoNote def del derivation desc dictScrap distinct distributor district docAuthor
    docDate docEdition docImprint domain edition editor education eg email emph entryFree etym expan explicit extent
    fDescr factuality faith figDesc filiation finalRubric floruit foliation foreign forename form fsDescr funder fw
    gen genName geoDecl geogFeat geogName gloss gram gramGrp handNote head headItem headLabel heraldry hi hyph iType
    imprimatur incipit institution interaction item l label lang langKnown language layout lbl lem licence locale
    material measure meeting mentioned metSym metamark mod mood musicNotation name nameLink nationality note num
    number objectName objectType occupation offset opener orgName orig origDate origPlace origin orth p per persName
    phr placeName pos preparedness principal pron provenance pubPlace publisher purpose q quote rdg re ref reg
    region rendition repository residence resp restore retrace rhyme role roleDesc roleName rs rubric s said salute
    scriptNote secFol secl seg sense settlement sex sic signatures signed soCalled socecStatus sound source span
    speaker sponsor stage stamp street stress subc summary supplied support surname surplus surrogates syll tagUsage
    tech term textLang time title titlePart tns trailer typeNote u unclear unit usg valDesc view watermark wit
    witDetail witness writing xr
""")

# Text may stand in these, but no name element.
HOLDS_NO_NAMES = _names("""
    altIdent am att binaryObject c charName code constraint defaultVal depth dim egXML ex f formula g geo gi
    glyphName height ident idno interp localName locus m mapping measureGrp memberOf msName oRef outputRendition
    pRef pc postBox postCode series string tag unicodeName val value w width xenoData
""")

# These take a name element only inside a `seg`.
HOLDS_NAMES_IN_SEG = _names("""
    line zone
""")

# May stand inside a name element.
FITS_IN_NAMES = _names("""
    abbr add addName addSpan address affiliation alt altGrp am anchor app att binaryObject bloc c caesura catchwords
    cb certainty choice cl climate code corr country damage damageSpan date del delSpan depth dim dimensions
    distinct district email emph ex expan fLib figure foreign forename formula fs fvLib fw g gap gb genName geo
    geogFeat geogName gi gloss graphic handShift height heraldry hi ident idno incident index interp interpGrp join
    joinGrp kinesic lang lb link linkGrp listTranspose location locus locusGrp m material measure measureGrp media
    mentioned metamark milestone mod name nameLink notatedMusic note num oRef objectName objectType offset orgName
    orig origDate origPlace pRef pause pb pc persName phr placeName population precision ptr q redo ref reg region
    respons restore retrace rhyme roleName rs s secFol secl seg settlement shift sic signatures soCalled space span
    spanGrp specDesc specList stamp state subst substJoin supplied surname surplus tag term terrain time timeline
    title trait unclear undo unit val vocal w watermark width witDetail writing
""")

# Has the attributes `ref` and `key`.
TAKES_LINKS = _names("""
    addName affiliation bloc climate country date district forename genName geogFeat geogName material name
    objectName objectType offset orgName origPlace persName placeName population region roleName rs settlement state
    surname term terrain time title trait
""")
