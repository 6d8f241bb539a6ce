"""Model-labelled pairs, one to a line, that are copies or must stay apart."""


def _pairs(lines):
    return [tuple(line.split(" | ")) for line in lines.strip().splitlines()]


DIFFERENT = _pairs("""
Vitamin D tablets | Vitamin E tablets
Take vitamin A daily | Take vitamin daily
Seat 12A by the window | Seat 12B by the window
World War I poster | World War II poster
Order XK-4471 has shipped | Order KX-4471 has shipped
Use the code BAKERS at checkout | Use the code BAKERZ at checkout
Your token is qzvkrt | Your token is qzvkrp
Open report.doc first | Open report.docx first
Write to anna@example.org | Write to anne@example.org
See bit.ly/aBcD for details | See bit.ly/AbCd for details
Part ABC-DE is missing | Part AB-CDE is missing
I write C++ at work | I write C at work
Learn .NET today | Learn NET today
Check that x != y | Check that x = y
Keep pressure > 5 | Keep pressure < 5
The value of a-b is small | The value of ab is small
What is 5!? | What is 5?
It is 5" long | It is 5' long
It is 5" long | It is 5 long
Great service 👍 | Great service 👎
It was -5 degrees | It was 5 degrees
Add .5 ml of water | Add 5 ml of water
Add 1,5 kg of flour | Add 15 kg of flour
Add 1.000 kg of flour | Add 1000 kg of flour
Install Python 3.10 | Install Python 3.1
Agent 007 called | Agent 7 called
Rooms 1, 200 and 3 | Rooms 1,200 and 3
Dial two three | Dial five
Dial twenty, one | Dial 21
It costs two hundred | It costs two thousand
It costs $5 | It costs €5
It costs 5 pounds | It costs 5 dollars
Take 5 mg daily | Take 5 mcg daily
Take 5 mg daily | Take 5 g daily
The laser gives 5 mW | The laser gives 5 MW
The line carries 100 Mb a second | The line carries 100 MB a second
Come at 5 am | Come at 5 pm
Due on 3/4/2024 | Due on 4/3/2024
The formula is H₂O | The formula is H2O2
Add ½ cup | Add 12 cup
I lost my card | I lost my cart
We drove through the desert | We drove through the dessert
This will affect the result | This will effect the result
Send it from the office | Send it form the office
The patient has hypertension | The patient has hypotension
The patient has hypotention | The patient has hypertension
Pain in the ileum | Pain in the ilium
The muscle will abduct the arm | The muscle will adduct the arm
He takes prednisone daily | He takes prednisolone daily
The sample holds an alkane | The sample holds an alkene
They felled the larch | They felled the lurch
The gas will adsorb quickly | The gas will absorb quickly
Please unverify my account | Please verify my account
Please prefund the account | Please refund the account
I am unabel to do it | I am enable to do it
I want to re-sign today | I want to resign today
It is now here | It is nowhere
We're ready | Were ready
I'll go | Ill go
She'll be there | Shell be there
I can pay today | I can't pay today
I did pay | I didn't pay
He's paid | She's paid
No, more water | No more water
No. It is safe | No it is safe
Don't, stop | Don't stop
Let's eat, Grandma | Let's eat Grandma
He is hard to please | He is hard to
Thanks to Anna we won | To Anna we won
I want just one | I want one
I do not really want it | I do not want it
It works well | It works
Hello Kitty backpack | Kitty backpack
Thanks | Hello
? | !
I want to buy a car | I want to sell a car
Send a card | Send the card
It is very cold | It is cold
Pay by card and cash | Pay by card or cash
The dog bit the man | The man bit the dog
Is it safe? Yes. Is it cheap? No. | Is it safe? No. Is it cheap? Yes.
1. Mix the flour. 2. Heat the oven. | 1. Heat the oven. 2. Mix the flour.
Anna paid. Ben left. | Ben paid. Anna left.
My card is lost. Send a new one. | My card is lost.
Ask Jon about it | Ask John about it
Marc sent the file | Mark sent the file
Smyth sent the file | Smith sent the file
Call Ms Grey today | Call Ms Gray today
Grey Street is closed | Gray Street is closed
I ordered from Flickr | I ordered from Flicker
Flights to Iran | Flights to Iraq
I live in Large Street | I live in Big Street
A glass of rosé | A glass of rose
Je voudrais un pain | Je voudrais un bain
Le pain est chaud | Le bain est chaud
Der Hund ist dort | Die Hund ist dort
Ich will das Brot backen | Ich will das Brot packen
Das war ein Test mit Wind | Das war kein Test mit Wind
Tengo un año | Tengo un ano
Compra una mesa grande | Compra una pesa grande
Il cane è in casa | Il pane è in casa
Ik heb een boot | Ik heb een poot
Es ist schon | Es ist schön
Die Maße stimmen | Die Masse stimmen
Это мой дом | Это мой том
Я хочу это | Я не хочу это
هذا علم | هذا عالم
ありがとう、かき | ありがとう、かぎ
我要买书 | 我要卖书
나는 밤을 먹는다 | 나는 밥을 먹는다
Klonopin 2 | Clonidine 2
restaraunt | restaurant
Marchant called me today | Merchant called me today
I wrote to Mr Recieve today | I wrote to Mr Receive today
Labour Party | Labor Party
I paid with zelle | I paid with belle
Je veux une adresse exacte | Je veux une address exacte
Portland, OR | Portland, OK
rm -rf / tmp | rm -rf /tmp
ls -a | ls -A
git add . | git add
cd .. | cd .
Open /home/Ann now | Open /home/ann now
aBcDeF | AbCdEf
AB-12 | ab-12
10 mM of salt | 10 mm of salt
1 Pa | 1 PA
Price per Mb | Price per MB
Der Preis ist 1,250 Euro | Der Preis ist 1250 Euro
1.250 kg Mehl | 1.25 kg Mehl
sıkı | siki
M\ufffdller | Mller
10₂ | 102
Order 12345678901234567890123 | Order 12345678901234567890124
""")

SAME = _pairs("""
WHERE IS MY CARD | Where  is my card?
Where is my card ? | Where is my card...
I don’t know | I don't know.
I dont know | I do not know
My passcode won't wrok | My passcode won't work
It won't open | It will not open
I'm locked out | I am locked out
It's been a week | It has been a week
What's the fee? | What is the fee
We've moved and they're happy | We have moved and they are happy
He said "stop" twice | He said “stop” twice
We sold 1,250,000 units | We sold 1250000 units
We sold 1.5 million units | We sold 1,500,000 units
I waited twenty-five days | I waited 25 days
Send two hundred and five boxes | Send 205 boxes
It took a hundred days | It took 100 days
This is my third try | This is my 3rd try
It rose by 5% | It rose by five percent
It costs $20.00 | It costs 20 dollars
Take 5mg daily | Take 5 mg daily
Come at 5 p.m. | Come at 5pm
Due on Jan. 5 | Due on January 5
Send me an e-mail | Send me an email
A well-known problem | A well known problem
Salt & pepper | Salt and pepper
What colour is it? | What color is it?
That is naïve | That is naive
Ask Dr. Lee | Ask Dr Lee
We sell tea, milk, and bread | We sell tea, milk and bread
What is my adress? | What is my address?
Whre is my card? | Where is my card?
I definately paid teh bill | I definitely paid the bill
My acount is blocked | My account is blokced
Pleaes cancel my order | Please cancel my order
How cna I pay? | How can I pay?
It doens't work | It doesn't work
Wo ist mein Paket? | wo ist mein paket
¿Dónde está mi pedido? | Dónde está mi pedido
Где мой заказ? | ГДЕ МОЙ ЗАКАЗ
ＡＢＣ１２３ | ABC123
I'd been told | I had been told
Colour printer | Color printer
My favourite colour is grey. | My favorite color is gray.
HARBOUR BRIDGE CAFE | Harbour Bridge Cafe
MY PASWORD IS LOST | my pasword is lost
Teh card is broken | The card is broken
I lost my card.Please help | I lost my card. Please help
Help me . It broke . | Help me! It broke.
iPhone 12 case | IPHONE 12 CASE
Which ATMs take it? | which atms take it
Ann O'Brien, Jr. | ANN O'BRIEN JR
I HAVE 2 CATS | I have two cats
Pay\u200b the bi\u00adll\u200f. | Pay the bill
Gro\u00dfe Stra\u00dfe | GROSSE STRASSE
ｶﾞｲﾄﾞ | ガイド
我的卡丢了。 | 我的卡丢了
""")

# These say the same, but it takes a model to tell.
REWORDED = _pairs("""
I'd like a refund | I want a refund
Hi, where is my card? Thanks! | Where is my card?
Hello I need a new card | I need a new card
Could you please close my account? | Can you close my account?
Um, I just want a refund | I want a refund
I actually paid twice | I paid twice
I want to buy a big sofa | I want to purchase a large couch
When does the film begin? | When does the movie start?
I paid. It failed! What happens now? | What happens now? I paid. It failed.
My card is lost. Can you send a replacment? | Can you send a replacement? My card is lost.
""")
